class Refusal(Exception):
    """A request that can't be met. Its message is for the person who made it.

    Pages, the API and the command line all show it as it is, so it names the cause and the place.
    """
