"""The one exception that every interface shows to its user as a plain line."""


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and, where it can, the fix."""
