"""What users write or paste, read into values: scene files, coordinates and till receipts."""
