"""Scene files: their keys, their errors, and reading and writing them."""
