"""The run that reports which options a task's episodes hold, with its page and its API."""
