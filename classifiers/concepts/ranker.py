"""Task A: rank the concepts of an argument's topic."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from classifiers.catalogue import Catalogue
from classifiers.concepts.likeness import Likeness
from classifiers.records import NONE_FITS, Argument, ConceptKey, Prediction
from classifiers.scorers.blend import Blend, probabilities
from classifiers.scorers.ranking import rank
from classifiers.scorers.sharpness import Sharpness
from classifiers.text.stopwords import FUNCTION_WORDS
from classifiers.text.tokens import Tokens

_NAMES_ALONE = 9.0  # turns likeness into log-odds
_ENOUGH_EXAMPLES = 5
_GUESSES_AN_EXAMPLE = 5
_MOST_CELLS = 1_200_000  # arguments by concepts, at once


@dataclass
class ConceptRanker:
    """What was learned about `learned`, applied to whatever the concept list is now.

    `examples`, `likeness_weight`, `trust` and `guessed`, the unlabelled arguments that it learned
    from, have one value for each learned concept.
    """

    learned: list[ConceptKey]
    examples: np.ndarray
    blend: Blend
    likeness: Likeness
    likeness_weight: np.ndarray
    guessed: np.ndarray | None = None
    sharpness: Sharpness = field(default_factory=Sharpness)
    trust: np.ndarray | None = None

    def predict(
        self, arguments: Sequence[Argument], catalogue: Catalogue, top: int, explain: bool
    ) -> list[Prediction]:
        step = max(1, _MOST_CELLS // max(len(catalogue), len(self.learned), 1))
        batches = (arguments[start : start + step] for start in range(0, len(arguments), step))
        return [each for batch in batches for each in self._predict(batch, catalogue, top, explain)]

    def _predict(
        self, arguments: Sequence[Argument], catalogue: Catalogue, top: int, explain: bool
    ) -> list[Prediction]:
        listed = len(catalogue)
        catalogue = catalogue.with_none_fits(t for t, name in self.learned if name == NONE_FITS)
        tokens = Tokens.of([argument.text for argument in arguments])
        allowed = catalogue.allowed([argument.topic for argument in arguments])
        evidence = (tokens, self.word_scores(tokens, catalogue)) if explain else None
        shares = self.shares(tokens, allowed, catalogue)
        allowed[:, listed:] = False
        ranked = rank(shares, allowed, catalogue.keys, top, evidence)
        none_fits = shares[:, listed:].sum(axis=1).clip(0, 1).tolist()
        return [
            Prediction(candidates, catalogue.is_placeholder(argument.text), none_fits=none)
            for argument, candidates, none in zip(arguments, ranked, none_fits, strict=True)
        ]

    def shares(self, tokens: Tokens, allowed: np.ndarray, catalogue: Catalogue) -> np.ndarray:
        """[texts, concepts]. Each concept first takes the share that its name alone gives it,
        as far as it lacks examples. The learned model divides the rest."""
        successors = catalogue.successors(self.learned)
        known, weight, lacking = self._standing(catalogue, successors)
        alive = np.append(allowed, np.zeros((len(allowed), 1), bool), axis=1)[:, successors]
        scores = catalogue.pool(self.blend.score(tokens, alive), successors, fill=0)
        if not (weight.any() or lacking.any()):
            return self._calibrated(scores, allowed, successors)
        likeness = self.likeness.score(tokens, catalogue.concepts)
        by_name = probabilities(_NAMES_ALONE * likeness, allowed) * lacking
        learned = self._calibrated(scores + weight * likeness, allowed & known, successors)
        return by_name + (1 - by_name.sum(axis=1, keepdims=True)).clip(0) * learned

    def _calibrated(
        self, scores: np.ndarray, allowed: np.ndarray, successors: np.ndarray
    ) -> np.ndarray:
        if self.trust is not None and scores.size:
            trust, alive = np.ones(scores.shape[1], dtype=np.float32), successors >= 0
            trust[successors[alive]] = self.trust[alive]
            scores = scores * trust[np.where(allowed, scores, -np.inf).argmax(axis=1), np.newaxis]
        return self.sharpness.probabilities(scores, allowed)

    def word_scores(self, tokens: Tokens, catalogue: Catalogue) -> np.ndarray:
        successors = catalogue.successors(self.learned)
        _, weight, lacking = self._standing(catalogue, successors)
        heirs = sparse.csr_matrix(catalogue.heirs(successors), dtype=np.float32)
        scores = self.blend.word_scores(tokens) @ heirs
        scores /= heirs.getnnz(axis=0).clip(1)
        weight = np.maximum(weight, _NAMES_ALONE * lacking)
        scores += weight * self.likeness.score(tokens.each_word(), catalogue.concepts, whole=False)
        # "The" may match a concept's name, but it explains nothing to a reader.
        scores[[word in FUNCTION_WORDS for word in tokens.vocabulary]] = 0
        return scores

    def _standing(
        self, catalogue: Catalogue, successors: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For today's concepts: whether it was learned, its name's weight, its lack of examples."""
        alive = successors >= 0
        known = np.isin(np.arange(len(catalogue)), successors)
        weight = np.zeros(len(catalogue), dtype=np.float32)
        weight[successors[alive]] = self.likeness_weight[alive]
        examples = np.bincount(successors[alive], self.examples[alive], minlength=len(catalogue))
        rivals = catalogue.allowed(catalogue.topics)
        usual = rivals @ examples / np.maximum(rivals.sum(axis=1), 1)
        taught = examples.astype(np.float64)
        if self.guessed is not None:
            guessed = np.bincount(successors[alive], self.guessed[alive], len(catalogue))
            taught += guessed / _GUESSES_AN_EXAMPLE
        # Few examples hold a concept back only where its rivals have many.
        lacking = (1 - taught / _ENOUGH_EXAMPLES).clip(0) * usual / (usual + 20)
        return known, weight, np.where(known, lacking, 1)
