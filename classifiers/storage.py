"""Models on disk: a JSON manifest, and one archive of plain arrays that the manifest names.

A model is a tree of dataclasses. Only the classes listed here can be rebuilt, and they are given
nothing but JSON values and numeric arrays, so loading runs no code from the folder.
"""

import dataclasses
import importlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from classifiers.errors import ClassifierError
from modelling.saved_files import ModelFormat, digest, settle, verify

FORMAT = "arguendo-classifier"
_FILES = ModelFormat("classifier.json", 2, "an argument model", ClassifierError)

_CLASSES = {
    "baselines.averaging": ["WordAverage"],
    "baselines.fast_text": ["FastText"],
    "baselines.forest": ["Forest"],
    "baselines.lemmas": ["Lemmas"],
    "baselines.standard": ["LemmaClassifier", "Weights"],
    "choices.chooser": ["Chooser"],
    "choices.modes": ["Cues", "ModeTagger"],
    "concepts.likeness": ["Likeness"],
    "concepts.ranker": ["ConceptRanker"],
    "concepts.self_training": ["Vocabularies"],
    "model": ["Model"],
    "open_concepts.mapper": ["OpenConceptMapper", "Pairs"],
    "open_concepts.matching": ["NameMatcher", "Reapplied"],
    "open_concepts.memory": ["Memory"],
    "open_concepts.resolutions": ["Resolver"],
    "records": ["ModelInfo"],
    "scorers.bag_network": ["BagNetwork"],
    "scorers.blend": ["Blend", "Constant", "Part"],
    "scorers.linear": ["Linear"],
    "scorers.network": ["Network"],
    "scorers.sentences": ["Gists", "Nearest", "Sentences"],
    "scorers.sharpness": ["Sharpness"],
    "scorers.transformer": ["FineTuned"],
    "sets.odds": ["Odds"],
    "sets.reading": ["Reader"],
    "sets.regression": ["Regression"],
    "sets.suggester": ["SetSuggester", "TopicModel"],
    "text.features": ["Block", "Features"],
    "text.vectors": ["MeanVectors"],
}
_MODULE_OF = {kind: module for module, kinds in _CLASSES.items() for kind in kinds}


def write(folder: Path, model: Any) -> None:
    """Write the archive, then rename the manifest into place: readers see a whole model."""
    arrays: dict[str, Any] = {}
    state = json.dumps(_flatten(model, arrays)).encode()
    arrays["state"] = np.frombuffer(state, dtype=np.uint8)
    with _FILES.drafting(folder, folder) as drafts:
        draft = drafts / "file"
        with draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        checksum = digest(draft)
        archive = _archive(folder, checksum)
        settle(draft, archive)
        manifest = {"format": FORMAT, "format_version": _FILES.version, "sha256": checksum}
        with draft.open("w", encoding="utf-8") as text:
            json.dump(manifest | dataclasses.asdict(model.info), text, indent=2)
        settle(draft, folder / _FILES.manifest)
        for older in set(folder.glob("classifier-*.npz")) - {archive}:
            older.unlink()


def read(folder: Path) -> Any:
    manifest = _FILES.read_manifest(folder)
    with _FILES.reading(folder):
        if manifest["format"] != FORMAT or not re.fullmatch("[0-9a-f]{64}", manifest["sha256"]):
            raise ValueError(f"{_FILES.manifest} is of another format")
        archive = _archive(folder, manifest["sha256"])
        verify(folder, {archive.name: manifest["sha256"]})
        with np.load(archive, allow_pickle=False) as arrays:
            return _rebuild(json.loads(arrays["state"].tobytes()), arrays)


def _archive(folder: Path, checksum: str) -> Path:
    return folder / f"classifier-{checksum[:16]}.npz"


def _flatten(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"array": name}
    if isinstance(value, sparse.csr_matrix):
        return {"sparse": _flatten([value.data, value.indices, value.indptr, value.shape], arrays)}
    if dataclasses.is_dataclass(value):
        kind = type(value).__name__
        if kind not in _MODULE_OF:
            raise TypeError(f"{kind} could not be loaded again")
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"kind": kind, "fields": _flatten(fields, arrays)}
    if isinstance(value, dict):
        return {"dict": {key: _flatten(item, arrays) for key, item in value.items()}}
    if isinstance(value, tuple):
        return {"tuple": _flatten(list(value), arrays)}
    if isinstance(value, list):
        return [item if type(item) is str else _flatten(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(value: Any, arrays: Any) -> Any:
    match value:
        case list():
            return [item if type(item) is str else _rebuild(item, arrays) for item in value]
        case {"array": name}:
            return arrays[name]
        case {"sparse": parts}:
            *cells, shape = _rebuild(parts, arrays)
            matrix = sparse.csr_matrix(tuple(cells), shape)
            matrix.check_format()  # A product would read wherever the indices point.
            return matrix
        case {"tuple": items}:
            return tuple(_rebuild(items, arrays))
        case {"dict": dict(items)}:
            return {key: _rebuild(item, arrays) for key, item in items.items()}
        case {"kind": kind, "fields": fields}:
            module = importlib.import_module(f"classifiers.{_MODULE_OF[kind]}")
            return getattr(module, kind)(**_rebuild(fields, arrays))
    return value
