class ClassifierError(Exception):
    """A bad option or example, a missing extra, or a model folder that cannot be read.

    The message is written for the user.
    """


def missing_extra(purpose: str, extra: str) -> ClassifierError:
    return ClassifierError(
        f"{purpose} needs the optional extra `{extra}`. "
        f'In the Arguendo folder, run: pip install ".[{extra}]"'
    )
