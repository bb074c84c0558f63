"""Word-level tagging (section 2.3): pytorch-crf, plus BIO constraints and span probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torchcrf import CRF

from mining.layout import Segment, begin_tag
from mining.metrics import WORD_TAGS
from mining.structures import LABELS

TAGS = len(WORD_TAGS)
_FORBIDDEN = -1000.0
_BEGIN = np.array([begin_tag(label) for label in LABELS])
_INSIDE = _BEGIN + 1
# Transition scores are few and start near zero, so they need far longer steps than an encoder.
LEARNING_RATE = 3e-2


class BioCrf(nn.Module):
    """Takes each sequence's emissions as (words, TAGS). I may only follow its own B or I."""

    def __init__(self) -> None:
        super().__init__()
        self.crf = CRF(TAGS)
        with torch.no_grad():
            for inside in _INSIDE.tolist():
                self.crf.start_transitions[inside] = _FORBIDDEN
                self.crf.transitions[:, inside] = _FORBIDDEN
                self.crf.transitions[inside - 1 : inside + 1, inside] = 0.0

    def loss(self, emissions: Sequence[Tensor], tags: Sequence[Tensor]) -> Tensor:
        """The summed negative log likelihood (equation 18)."""
        padded, mask = _pad(emissions)
        with torch.autocast(padded.device.type, enabled=False):
            return -self.crf(padded, nn.utils.rnn.pad_sequence(list(tags)).to(mask.device), mask)

    def viterbi(self, emissions: Tensor) -> list[Segment]:
        """The spans of the best tag sequence, each with its probability."""
        (tags,) = self.crf.decode(*_pad([emissions]))
        lattice = self.lattice(emissions)
        segments = []
        for start, tag in enumerate(tags):
            if tag % 2:
                end = start + 1
                while end < len(tags) and tags[end] == tag + 1:
                    end += 1
                chance = lattice.chances(start, end)[-1, tag // 2]
                segments.append(Segment(start, end, LABELS[tag // 2], float(chance)))
        return segments

    def lattice(self, emissions: Tensor) -> "Lattice":
        """Run the forward-backward algorithm, rescaled at each word."""
        scores, steps, first, last = (
            tensor.detach().cpu().double().numpy()
            for tensor in (
                emissions,
                self.crf.transitions,
                self.crf.start_transitions,
                self.crf.end_transitions,
            )
        )
        weights = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -200))
        steps = np.exp(steps)
        ahead = np.empty_like(weights)
        behind = np.exp(last)
        for index in range(len(weights) - 1, -1, -1):
            ahead[index] = weights[index] * behind
            ahead[index] /= ahead[index].sum()
            behind = steps @ ahead[index]
        # Given the words, the tags are a Markov chain with these steps.
        moves = steps * ahead[1:, None, :]
        moves /= moves.sum(axis=2, keepdims=True)
        marginals = np.empty_like(weights)
        marginals[0] = np.exp(first) * ahead[0]
        marginals[0] /= marginals[0].sum()
        for index, move in enumerate(moves):
            marginals[index + 1] = marginals[index] @ move
        stop = np.zeros((1, len(LABELS)))
        return Lattice(
            begins=marginals[:, _BEGIN],
            enters=np.concatenate([moves[:, _BEGIN, _INSIDE], stop]),
            stays=np.concatenate([moves[:, _INSIDE, _INSIDE], stop]),
        )


@dataclass(frozen=True)
class Lattice:
    """Chances, as (words, labels), that a word is B, and that I follows it if it is B or I."""

    begins: np.ndarray
    enters: np.ndarray
    stays: np.ndarray

    def chances(self, start: int, end: int) -> np.ndarray:
        """(end - start, labels): the chance of exactly the span from `start` through each word."""
        goes_on = np.concatenate([self.enters[start : start + 1], self.stays[start + 1 : end]])
        reaches = np.cumprod(np.concatenate([self.begins[start : start + 1], goes_on[:-1]]), axis=0)
        return reaches * (1 - goes_on)

    def likely_spans(self, least: float) -> Iterator[tuple[int, int, np.ndarray]]:
        """Each span whose chance, summed over labels, reaches `least`, with its label's chances."""
        for start in np.flatnonzero(self.begins.sum(axis=1) >= least).tolist():
            chances = self.chances(start, len(self.begins))
            for last in np.flatnonzero(chances.sum(axis=1) >= least).tolist():
                yield start, start + last + 1, chances[last]


def _pad(emissions: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    padded = nn.utils.rnn.pad_sequence(list(emissions)).float()
    lengths = torch.tensor([len(rows) for rows in emissions])
    return padded, (torch.arange(len(padded))[:, None] < lengths).to(padded.device)
