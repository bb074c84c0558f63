"""The default recipe's light network, which reads an essay's word vectors at three scales."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from annotate.scheme.schemes import Scheme
from mining.adaptation import suits_rules
from mining.default import positions
from mining.default.answers import UNKNOWN, Answers
from mining.default.positions import Components, Places

_WIDTH = 192
_PAIR_WIDTH = 96
_IMPOSSIBLE = -1e4
# The encoder's hundreds of channels are enough to learn a training set by heart. So their weights
# start small and move slowly, and where a word lies counts before what it says.
_PROJECTION_PACE = 0.25


class Judgement(NamedTuple):
    """Log probabilities about one essay's components.

    `labels` is (spans, labels) and `stances` (spans, stances). `links` is (spans, neighbours + 1),
    whose last column is for bearing on nothing, and `relations` is (spans, neighbours, link types).
    """

    labels: Tensor
    stances: Tensor
    links: Tensor
    relations: Tensor

    def loss(self, answers: Answers) -> Tensor:
        kinds = answers.relations / answers.relations.sum(2, keepdim=True).clamp(min=1)
        return (
            functional.nll_loss(self.labels, answers.labels, reduction="sum")
            + functional.nll_loss(
                self.stances, answers.stances, ignore_index=UNKNOWN, reduction="sum"
            )
            - (self.links * answers.choices()).sum()
            - (self.relations * kinds).sum()
        )


class _Context(nn.Module):
    """Adds to each row of a sequence what a BiLSTM sees around it."""

    def __init__(self, dropout: nn.Module) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_WIDTH, _WIDTH // 2, bidirectional=True)
        self.dropout = dropout

    def forward(self, sequences: Sequence[Tensor]) -> list[Tensor]:
        packed = nn.utils.rnn.pack_sequence([self.dropout(s) for s in sequences], False)
        seen = nn.utils.rnn.pad_packed_sequence(self.lstm(packed)[0])[0].unbind(1)
        return [rows + more[: len(rows)] for rows, more in zip(sequences, seen, strict=True)]


class Scales(nn.Module):
    def __init__(self, encoder_width: int, scheme: Scheme, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Linear(encoder_width, _WIDTH)
        self.project.weight.data *= _PROJECTION_PACE
        self.word_features = _features(positions.WORD_FEATURES)
        self.nearby = nn.Linear(3 * _WIDTH, _WIDTH)
        self.sentence = nn.Linear(2 * _WIDTH, _WIDTH)
        self.sentences = _Context(self.dropout)
        self.mix = nn.Linear(_WIDTH, _WIDTH)
        self.tags = nn.Linear(_WIDTH, 1 + 2 * len(scheme.labels))
        self.rule_weight = nn.Parameter(torch.tensor(1.0))
        self.span = nn.Linear(5 * _WIDTH, _WIDTH)
        self.span_features = _features(positions.COMPONENT_FEATURES)
        self.components = _Context(self.dropout)
        self.labels = nn.Linear(_WIDTH, len(scheme.labels))
        self.has_rivals = suits_rules(scheme)
        self.pointers = nn.Linear(_WIDTH, 2)
        # With no stances or links in the scheme, one column stands idle.
        self.stances = nn.Linear(_WIDTH, len(scheme.stances) or 1)
        self.unlinked = nn.Linear(_WIDTH, 1)
        self.ends = nn.Linear(_WIDTH, 4 * _PAIR_WIDTH)
        self.pair_features = nn.Embedding(positions.PAIR_VALUES, _PAIR_WIDTH)
        self.pair = nn.Linear(_PAIR_WIDTH, 1 + (len(scheme.links) or 1))

    def parameter_groups(self, rate: float) -> list[tuple[nn.Module, float]]:
        slow = self.project.weight
        rest = (weight for weight in self.parameters() if weight is not slow)
        return [(nn.ParameterList([slow]), rate * _PROJECTION_PACE), (nn.ParameterList(rest), rate)]

    def read(
        self, vectors: Sequence[Tensor], places: Sequence[Places]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """For each essay, its words' states (words, _WIDTH) and CRF emissions (words, tags)."""
        lengths = [len(rows) for rows in vectors]
        features = torch.cat([place.features for place in places]).to(vectors[0].device)
        words = self.project(torch.cat(list(vectors))) + self.word_features(features)
        words = self.dropout(functional.gelu(words))
        windows = torch.cat([_with_neighbours(rows) for rows in words.split(lengths)])
        words = words + functional.gelu(self.nearby(windows))
        by_essay = words.split(lengths)
        indexes = [place.sentence.to(words.device) for place in places]
        sentences = self.sentences(
            [self.sentence(_pool(*pair)) for pair in zip(by_essay, indexes, strict=True)]
        )
        around = torch.cat([rows[index] for rows, index in zip(sentences, indexes, strict=True)])
        words = words + functional.gelu(self.mix(words) + around)
        # The rules' tags are the starting point, so a few essays are enough to improve on them.
        rules = functional.one_hot(features[:, -1] % positions.VALUES, self.tags.out_features)
        emissions = self.tags(words) + self.rule_weight * rules
        return list(words.split(lengths)), list(emissions.split(lengths))

    def judge(self, states: Sequence[Tensor], components: Sequence[Components]) -> list[Judgement]:
        """Score each essay's spans as wholes. Every essay must have at least one."""
        spans = self.components([self._spans(*p) for p in zip(states, components, strict=True)])
        return [self._judge(self.dropout(s), c) for s, c in zip(spans, components, strict=True)]

    def _spans(self, words: Tensor, components: Components) -> Tensor:
        edges = components.edges.to(words.device)
        sums = functional.pad(words.float().cumsum(0), (0, 0, 1, 0))[edges]
        means = sums.diff(dim=1) / edges.diff(dim=1).clamp(min=1)[..., None]
        parts = torch.cat([means.flatten(1), words[edges[:, 1]], words[edges[:, 2] - 1]], dim=1)
        features = self.span_features(components.features.to(words.device))
        return functional.gelu(self.span(self.dropout(parts)) + features)

    def _judge(self, spans: Tensor, components: Components) -> Judgement:
        paragraph, targets, pairs = (
            tensor.to(spans.device)
            for tensor in (components.paragraph, components.targets, components.pairs)
        )
        labels = self.labels(spans)
        if self.has_rivals:
            # Spans compete for the first label in the essay, and the second in their paragraph.
            for_essay, for_paragraph = self.pointers(spans).float().unbind(1)
            rivals = for_paragraph.where(paragraph[:, None] == paragraph, _IMPOSSIBLE)
            pointed = [for_essay.log_softmax(0), for_paragraph - rivals.logsumexp(1)]
            others = self.labels.out_features - len(pointed)
            labels = labels + functional.pad(torch.stack(pointed, dim=1), (0, others))
        source, target, source_gate, target_gate = self.ends(spans).chunk(4, dim=1)
        joined = source[:, None] + target[targets] + source_gate[:, None] * target_gate[targets]
        scores = self.pair(functional.gelu(joined + self.pair_features(pairs))).float()
        links = torch.cat([scores[..., 0].where(pairs > 0, _IMPOSSIBLE), self.unlinked(spans)], 1)
        logits = labels, self.stances(spans), links, scores[..., 1:]
        return Judgement(*(tensor.float().log_softmax(-1) for tensor in logits))


def _features(columns: int) -> nn.EmbeddingBag:
    table = nn.EmbeddingBag(columns * positions.VALUES, _WIDTH, mode="sum")
    nn.init.normal_(table.weight, std=0.2)
    return table


def _with_neighbours(words: Tensor) -> Tensor:
    padded = functional.pad(words, (0, 0, 1, 1))
    return torch.cat([padded[:-2], words, padded[2:]], dim=1)


def _pool(words: Tensor, sentence: Tensor) -> Tensor:
    """(sentences, 2 * _WIDTH): each sentence's mean word, and its first."""
    sizes = sentence.bincount()
    sums = words.new_zeros(len(sizes), words.shape[1]).index_add(0, sentence, words)
    return torch.cat([sums / sizes[:, None], words[sizes.cumsum(0) - sizes]], dim=1)
