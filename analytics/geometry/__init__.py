"""The ground plane, lines and zones."""
