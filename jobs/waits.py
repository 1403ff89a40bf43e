"""How long a wait is expected to be, said no more exactly than it is known."""


def roughly(seconds: float) -> str:
    minutes = seconds / 60
    if minutes < 1.5:
        return "a minute or less"
    return f"about {minutes:.0f} minutes" if minutes < 120 else f"about {minutes / 60:.0f} hours"
