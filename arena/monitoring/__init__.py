"""What a running install tells its operator's tools: health, metrics and logs."""
