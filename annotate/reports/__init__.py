"""The managers' figures and lists."""
