"""Files to timed frames."""
