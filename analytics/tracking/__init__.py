"""Many objects over time."""
