"""Which encoder a project uses, and getting it without keeping anyone waiting."""

import os
import threading
from pathlib import Path

from annotate.corpus.models import Project

NONE = "none"
_VARIABLES = {"essays": "ARGUENDO_ESSAY_ENCODER", "arguments": "ARGUENDO_ARGUMENT_ENCODER"}
_SECONDS_TO_ANSWER = 10
_importing = threading.Lock()


def from_environment(project: Project) -> str:
    return os.environ.get(_VARIABLES[project.kind], "").strip()


def is_none(name: str | None) -> bool:
    """Whether the user asked for no encoder. With no name at all, the recipe chooses one."""
    return name is not None and name.lower() == NONE


def default_for_arguments(language: str) -> str:
    from classifiers.encoder import ENGLISH, MULTILINGUAL

    return ENGLISH if language == "en" else MULTILINGUAL


def needs_download(name: str) -> bool:
    if is_none(name) or name.startswith(("/", ".", "~")) or Path(name).exists():
        return False
    from huggingface_hub import try_to_load_from_cache

    try:
        return not isinstance(try_to_load_from_cache(name, "model.safetensors"), str)
    except ValueError:  # Not a name that the hub could have; loading it will say so.
        return False


def can_download(name: str) -> bool:
    """Whether the hub has it and answers promptly. Its client would go on retrying for minutes."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    answered = threading.Event()

    def ask() -> None:
        try:
            get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=_SECONDS_TO_ANSWER)
        except Exception:  # The hub and its HTTP client share no base class.
            return
        answered.set()

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(_SECONDS_TO_ANSWER)
    return answered.is_set()


def import_transformers() -> None:
    """Its lazy imports fail when two of the embedded worker's threads start them together."""
    with _importing:
        from transformers import AutoConfig, AutoModel, AutoTokenizer  # noqa: F401
