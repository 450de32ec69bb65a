"""Charts, overlays and clips."""
