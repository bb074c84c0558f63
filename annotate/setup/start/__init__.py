"""A new project that begins with its files."""
