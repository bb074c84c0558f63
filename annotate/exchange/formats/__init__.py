"""One module for each file format, holding its reader and its writer."""
