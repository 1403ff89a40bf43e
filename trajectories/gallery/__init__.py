"""Looking at episodes: the gallery, the viewer and their API."""
