"""Projects, members, items, topics and concepts."""
