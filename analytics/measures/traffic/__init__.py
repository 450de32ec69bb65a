"""Reports on a road, from stored events."""
