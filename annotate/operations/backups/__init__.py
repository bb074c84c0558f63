"""A backup is a zip of every table and stored file, which either database engine can open."""
