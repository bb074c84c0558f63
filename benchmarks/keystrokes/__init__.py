"""Keys per item on the real labelling page, with suggestions and without."""
