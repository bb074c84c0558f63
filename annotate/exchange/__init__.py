"""Import and export. Everything that reads or writes a file format works without Django."""
