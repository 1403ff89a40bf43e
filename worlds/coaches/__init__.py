"""Scripted play that can be imitated, and that can say what to do in any state."""
