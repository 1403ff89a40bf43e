"""The inverse dynamics model: which keys and mouse moves lie behind a video."""
