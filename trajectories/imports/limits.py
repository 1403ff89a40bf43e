"""How much one import may hold. Each is well above BASALT's longest task, of 12 minutes."""

from worlds.tasks import STEPS_PER_SECOND

MAX_MINUTES = 60
MAX_STEPS = MAX_MINUTES * 60 * STEPS_PER_SECOND
MAX_FRAME_SIDE = 8192  # pixels
MAX_FRAME_RATE = 480
MAX_LINE_LENGTH = 2**20  # characters in one line of an action file
MAX_INDEX_BYTES = 64 * 2**20
TOO_LONG = f"is longer than the limit of {MAX_MINUTES} minutes ({MAX_STEPS:,} steps)"
