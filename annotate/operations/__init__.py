"""Running an installation: the server, health, checks and backups."""
