"""The weights that held-out labels usually give each view. A project's own labels adjust them."""

from collections.abc import Collection

import numpy as np

# By a topic's texts for each concept, labelled or not.
_TEXTS = (0, 2, 25, 250, 1000)
_BY_TEXTS = {
    "likeness": (9.0, 7.0, 4.0, 2.0, 1.6),
    "vocabulary": (1.3, 1.3, 0.3, 0.6, 0.75),
    "frequency": (0.5, 0.6, 0.9, 0.9, 0.9),
    "guessed meaning": (0.0, 0.5, 1.5, 1.5, 1.4),
    "sentence likeness": (6.0, 6.0, 6.0, 4.0, 3.0),
}
# By its examples for each concept: what is left of those, and the views that learn from labels.
_EXAMPLES = (0, 0.01, 1, 10, 100, 1000)
_LEFT = (1.0, 1.0, 1.0, 0.95, 0.65, 0.15)
_BY_EXAMPLES = {
    "svm": (0.0, 3.0, 2.0, 1.4, 1.0, 1.4),
    "meaning": (0.0, 1.0, 2.0, 2.0, 1.0, 0.1),
    "sentence meaning": (0.0, 1.0, 3.0, 3.0, 2.0, 1.0),
    "nearest examples": (0.0, 2.0, 4.0, 4.0, 4.0, 3.0),
    "networks": (0.0, 0.0, 0.0, 0.1, 0.35, 0.65),
}


def usual_weights(views: Collection[str], texts_each: float, examples_each: float) -> list[float]:
    def at(size: float, sizes: tuple[float, ...], values: tuple[float, ...]) -> float:
        return float(np.interp(np.log1p(size), np.log1p(sizes), values))

    left = at(examples_each, _EXAMPLES, _LEFT)
    # A few labels add little to what thousands of unlabelled texts have taught.
    say = float(np.interp(examples_each / max(texts_each, 1e-9), [0.003, 0.02], [0.5, 1]))
    usual = {name: left * at(texts_each, _TEXTS, own) for name, own in _BY_TEXTS.items()}
    usual |= {name: say * at(examples_each, _EXAMPLES, own) for name, own in _BY_EXAMPLES.items()}
    # The learned views come to know how common each concept is.
    usual["frequency"] *= at(examples_each, (0, 1, 8), (1.0, 0.8, 0.45))
    if "sentence likeness" in views:
        usual["likeness"] *= 0.6
    if "bag" in views:
        # It reads what the SVM reads, so it takes over half of that one's say.
        usual["svm"] /= 2
        usual["bag"] = usual["networks"] / 2
    return [usual[name] for name in views]
