"""Frames to masks, blobs and detector boxes."""
