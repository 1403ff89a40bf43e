"""The statistics of ranking, as pure functions of arrays. Nothing here knows about Django."""
