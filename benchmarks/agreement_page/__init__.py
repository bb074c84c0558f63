"""How long the agreement page takes to open on a large project, against the labelling page."""
