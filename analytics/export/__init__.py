"""Files and documents made from a run."""
