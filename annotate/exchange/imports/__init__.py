"""From records to the database: planned, staged unseen, published at once, and undoable."""
