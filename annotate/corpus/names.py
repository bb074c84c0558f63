import unicodedata


def fold(name: str) -> str:
    """A name without its case, accents and spacing, for telling whether two are the same."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())
