class MiningError(Exception):
    """Something the caller can put right: an option, an encoder, a model folder or the data."""
