"""From the samples of whole tracks to the events that are stored."""
