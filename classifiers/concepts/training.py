"""Training for Task A. `default` adds up several views of a text, trusting the learned ones more
as labels arrive. All topics share the likeness to names and a network; `views.py` has the others.
`accurate` has several networks, and one more on the SVM's features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifiers.baselines import fit_baseline
from classifiers.catalogue import Catalogue
from classifiers.concepts.likeness import Likeness
from classifiers.concepts.ranker import ConceptRanker
from classifiers.concepts.topic import fit_topic
from classifiers.concepts.views import Views
from classifiers.records import NONE_FITS, Argument, Example
from classifiers.scorers.blend import Blend, Part, Scorer
from classifiers.scorers.inputs import OWN_RECIPES, Run, Shape, Texts, topic_groups
from classifiers.scorers.sharpness import Sharpness
from classifiers.text.tokens import Tokens
from classifiers.text.vectors import MeanVectors
from modelling.progress import Steps

_Row = tuple[str, str, int]  # a text, its topic, and its concept's column or -1
_TEXTS_A_TOPIC = 40_000  # unlabelled arguments fill each topic up to this
# Texts by concepts: a topic's unlabelled ones, and the labelled ones that fit the weights.
_MOST_GUESSED, _MOST_JUDGED = 2_000_000, 2_500_000
_MOST_ENCODED = 10_000  # arguments. In a larger project, the encoder reads single words only.
_CROSS_VALIDATE_FROM, _ENOUGH_DEV = 30, 1000  # labels
_NETWORK_FROM = 4000  # labels
_SHAPES = {
    "default": [Shape()],
    "accurate": [
        Shape(),
        Shape(width=128, epochs=5, dropout=0.4, word_dropout=0.25),
        Shape(width=128, epochs=9, dropout=0.5, word_dropout=0.35),
    ],
}


def _rows(examples: Sequence[Example], catalogue: Catalogue) -> list[_Row]:
    return [(e.argument.text, e.argument.topic, catalogue.label_of(e)) for e in examples]


def _texts(rows: Sequence[_Row], catalogue: Catalogue) -> Texts:
    labels = np.array([label for _, _, label in rows], dtype=np.int64)
    allowed = catalogue.allowed([topic for _, topic, _ in rows])
    allowed[labels >= 0, labels[labels >= 0]] = True
    return Texts(Tokens.of([text for text, _, _ in rows]), labels, allowed)


def _one_label_each(examples: Sequence[Example], catalogue: Catalogue) -> list[Example]:
    """That none fits is a class among those of the argument's topic, or among the shared ones."""
    own_lists, flat = set(catalogue.topics), []
    for example in examples:
        topic = example.argument.topic if example.argument.topic in own_lists else ""
        none = Example(example.argument, NONE_FITS, label_topic=topic)
        flat += example.one_for_each_concept() or [none]
    return flat


def train_concepts(
    run: Run,
    catalogue: Catalogue,
    examples: Sequence[Example],
    dev: Sequence[Example],
    unlabelled: Sequence[Argument],
    steps: Steps,
    *,
    sentences: bool = True,
) -> ConceptRanker:
    """Every example's label must be in the catalogue. An empty set teaches that none fits.

    Without `sentences`, the encoder reads single words only, however small the project.
    """
    steps(0, "Reading the arguments")
    examples, dev = _one_label_each(examples, catalogue), _one_label_each(dev, catalogue)
    catalogue = catalogue.with_none_fits(e.label_topic for e in examples if e.label == NONE_FITS)
    dev = [example for example in dev if catalogue.label_of(example) >= 0]
    dev = dev[:: 1 + len(dev) * len(catalogue) // _MOST_JUDGED]
    counts = np.bincount([catalogue.label_of(e) for e in examples], minlength=len(catalogue))
    held_out = _texts(_rows(dev, catalogue), catalogue)
    if run.recipe not in OWN_RECIPES:
        train = _texts(_rows(examples, catalogue), catalogue)
        blend = fit_baseline(run, train, held_out, catalogue.topics, steps)
        run.judged = len(dev)
        likeness = Likeness.fit(train.tokens.take(np.arange(len(train))[::10]), None)
        return ConceptRanker(catalogue.keys, counts, blend, likeness, np.zeros(len(catalogue)))

    texts = _all_texts(catalogue, examples, unlabelled, run.options.seed)
    vectors = run.encoded_words(texts.tokens, steps.between(0.03, 0.2))
    sample = np.arange(len(texts))[:: 1 + len(texts) // 20_000]
    likeness = Likeness.fit(texts.tokens.take(sample), vectors)

    networks = _fit_networks(run, texts, len(examples), vectors, steps.between(0.2, 0.7))
    opinion = sum(each.score(held_out.tokens, held_out.allowed) for each in networks)

    distinct = {example.argument.text for example in examples} | {a.text for a in unlabelled}
    encoder = run.encoder if sentences and len(distinct) <= _MOST_ENCODED else None
    # The networks would take too long to cross-validate, and by then dev has enough labels.
    crossing = not networks and len(examples) >= _CROSS_VALIDATE_FROM and len(dev) < _ENOUGH_DEV
    names = texts.labels[: np.count_nonzero(texts.labels >= 0) - len(examples)]
    groups, topics = topic_groups(catalogue.topics, texts, held_out), []
    for number, columns in enumerate(groups):
        part = steps.between(0.7 if networks else 0.2, 1).part(number, len(groups))
        part(0, "Learning each topic's words")
        views = Views(
            [catalogue.concepts[column] for column in columns],
            texts.within(columns),
            int(np.isin(names, columns).sum()),
            likeness,
            encoder,
            run.options.seed,
            part,
        )
        crossed = min(counts[columns].sum(), _MOST_JUDGED // len(catalogue)) if crossing else 0
        cells = np.ix_(held_out.rows_within(columns), columns)
        own = np.asarray(opinion)[cells] / len(networks) if networks else None
        with_bag = bool(networks) and run.recipe == "accurate"
        topics.append(fit_topic(views, held_out.within(columns), crossed, own, with_bag=with_bag))

    run.judged = sum(len(topic.judged[1]) for topic in topics)
    sharpness = Sharpness.fit([topic.judged for topic in topics])
    parts: list[Part] = []
    by_name, by_networks, guessed = np.zeros((3, len(catalogue)), dtype=np.float32)
    trust = np.ones(len(catalogue), dtype=np.float32)
    for columns, fitted in zip(groups, topics, strict=True):
        parts += [Part(scorer, columns, weight) for scorer, weight in fitted.scorers]
        by_name[columns] = fitted.weights["likeness"]
        by_networks[columns] = fitted.weights.get("networks", 0)
        guessed[columns] = fitted.guessed
        trust[columns] = sharpness.trust(*fitted.judged)
    everything = np.arange(len(catalogue))
    parts += [Part(network, everything, by_networks / len(networks)) for network in networks]
    blend = Blend(parts, len(catalogue))
    return ConceptRanker(
        catalogue.keys, counts, blend, likeness, by_name, guessed, sharpness, trust
    )


def _fit_networks(
    run: Run, texts: Texts, examples: int, vectors: MeanVectors | None, steps: Steps
) -> list[Scorer]:
    if examples < _NETWORK_FROM:
        return []
    from classifiers.scorers.network import fit_network  # loads torch

    train = texts.take(np.flatnonzero(texts.labels >= 0))
    shapes = _SHAPES[run.recipe]
    networks: list[Scorer] = []
    for number, shape in enumerate(shapes):
        epochs = run.options.epochs or shape.epochs + (3 if examples < 40_000 else 0)
        seed, part = run.options.seed + number, steps.part(number, len(shapes))
        networks.append(fit_network(train, vectors, replace(shape, epochs=epochs), seed, part))
    return networks


def _all_texts(
    catalogue: Catalogue, examples: Sequence[Example], unlabelled: Sequence[Argument], seed: int
) -> Texts:
    """Names, descriptions and hints as examples, then the examples, then unlabelled texts."""
    rows = [
        (text, concept.topic, column)
        for column, concept in enumerate(catalogue.concepts)
        for text in (concept.name, concept.description, *concept.hints)
        if text and text != NONE_FITS
    ]
    random = np.random.default_rng(seed)
    rows += _rows([examples[row] for row in random.permutation(len(examples))], catalogue)
    taken = Counter(topic for _, topic, _ in rows)
    topics = list({argument.topic for argument in unlabelled})
    rivals = catalogue.allowed(topics).sum(axis=1).clip(1)
    room = {
        topic: min(_TEXTS_A_TOPIC - taken[topic], _MOST_GUESSED // count)
        for topic, count in zip(topics, rivals.tolist(), strict=True)
    }
    labelled = {example.argument for example in examples}
    for row in random.permutation(len(unlabelled)):
        argument = unlabelled[row]
        full = room[argument.topic] <= 0
        if not (full or argument in labelled or catalogue.is_placeholder(argument.text)):
            room[argument.topic] -= 1
            rows.append((argument.text, argument.topic, -1))
    return _texts(rows, catalogue)
