"""The survey, one segment, joining and measuring."""
