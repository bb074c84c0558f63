"""The tasks; assignments, suggestions, annotations and final labels."""
