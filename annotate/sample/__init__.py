"""A small model-written, model-labelled sample for a first look."""
