"""Reports on a shop, from stored events."""
