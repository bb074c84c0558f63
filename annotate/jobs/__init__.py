"""Job records and the workers that run them."""
