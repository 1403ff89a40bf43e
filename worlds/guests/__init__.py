"""Code that needs an interpreter of its own, kept behind a pipe and a deadline."""
