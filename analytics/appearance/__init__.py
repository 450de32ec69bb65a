"""One object from frame to frame, by its appearance."""
