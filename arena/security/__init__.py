"""What makes a server safe to put on the internet. docs/security.md describes it."""
