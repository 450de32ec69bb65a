"""The classic background models, kept so that users can see why the mixture wins."""
