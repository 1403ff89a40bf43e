"""The record of background work: claim, heartbeat, progress, cancel and retry."""
