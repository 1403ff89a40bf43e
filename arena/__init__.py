"""Settings, root URLs, the launcher and whatever else spans the apps."""
