"""The operator's pages and API for studies, their pairs and their raters."""
