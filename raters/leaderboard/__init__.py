"""The leaderboard as a page and over the API."""
