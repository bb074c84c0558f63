"""The managers' pages. Each turns one report into tables."""
