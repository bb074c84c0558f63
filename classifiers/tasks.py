"""Check the examples, and hand them to their task's training."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from classifiers.catalogue import Catalogue
from classifiers.choices.chooser import Chooser, fit_choices
from classifiers.choices.modes import Cues, ModeTagger
from classifiers.concepts.ranker import ConceptRanker
from classifiers.concepts.training import train_concepts
from classifiers.errors import ClassifierError
from classifiers.model import Model, Suggester
from classifiers.open_concepts.training import train_open_concepts
from classifiers.options import check_recipe
from classifiers.records import MODES, RESOLUTIONS, SET_TASK, Argument, Concept, Example, ModelInfo
from classifiers.scorers.inputs import OWN_RECIPES, Run
from classifiers.sets.suggester import SetSuggester
from classifiers.sets.training import train_sets
from classifiers.text.encoder import encoding_on
from classifiers.text.placeholders import PLACEHOLDERS
from modelling.languages import base_language
from modelling.progress import Progress, Steps

CALIBRATED_FROM = 200  # labels
_NEED_NO_LABELS = (*OWN_RECIPES, "edit-distance", "mean-embeddings")


def train(
    task: str,
    recipe: str = "default",
    *,
    examples: Sequence[Example] = (),
    dev: Sequence[Example] = (),
    concepts: Iterable[Concept] = (),
    unlabelled: Sequence[Argument] = (),
    concept_model: Model | None = None,
    language: str = "",
    options: Mapping[str, object] | None = None,
    progress: Progress | None = None,
    choices: Sequence[str] = (),
    placeholders: Collection[str] = PLACEHOLDERS,
) -> Model:
    """Learn a task from `examples`, and calibrate on `dev`. Either may be tiny or empty.

    `unlabelled` arguments teach the concepts' vocabulary, which matters most with few labels.
    The task `open_concept` builds on a concept model: pass `concept_model`, which it then carries
    inside, or put the examples that have no open concept among `examples`, to train one.
    The task `choice` learns to pick one of `choices`. The task `concept_set` learns sets of
    concepts with `default` and `accurate`; its other recipes rank the concepts as for `concept`.
    """
    name, parsed = check_recipe(task, recipe, options)
    run, steps = Run(name, base_language(language), parsed), Steps(progress)
    catalogue = Catalogue(concepts, placeholders=placeholders)
    choices = _checked_choices(task, choices)
    if name == "no-labels":
        examples = dev = ()
    examples = _usable(task, examples, catalogue, choices, run.notes, "training")
    dev = _usable(task, dev, catalogue, choices, run.notes, "dev")
    if task != "open_concept" or not _builds_on(name, concept_model):
        concept_model = None
    if not (examples or concept_model or name in _NEED_NO_LABELS):
        raise ClassifierError(f"The recipe {name} needs labelled examples, and {task} has none.")

    suggester: Suggester
    with encoding_on(parsed.device):
        if task == "mode":
            suggester = ModeTagger(*fit_choices(run, choices, examples, dev, steps, Cues()))
        elif task == "choice":
            blend, sharpness = fit_choices(run, choices, examples, dev, steps)
            suggester = Chooser(blend, choices, sharpness=sharpness)
        elif task == SET_TASK and name in OWN_RECIPES and examples:
            suggester = train_sets(run, catalogue, examples, unlabelled, steps)
        elif task in ("concept", SET_TASK):
            suggester = train_concepts(run, catalogue, examples, dev, unlabelled, steps)
        else:
            ranker = _ranker_of(concept_model, run) if concept_model else None
            examples = [each for example in examples for each in example.one_for_each_concept()]
            dev = [each for example in dev for each in example.one_for_each_concept()]
            suggester = train_open_concepts(
                run, catalogue, ranker, examples, dev, unlabelled, steps
            )
    steps(1, "Trained")
    labels = len(examples)
    if concept_model:
        labels = concept_model.info.labels + sum(bool(e.argument.open_concept) for e in examples)
    notes, calibrated = tuple(run.notes), run.judged >= CALIBRATED_FROM
    info = ModelInfo(task, recipe, run.language, labels, run.encoder_used, notes, calibrated)
    return Model(info, suggester)


untrained = partial(train, recipe="no-labels")
"""The suggester for a project with no labels: the concepts' names, or cue words for modes."""


def _checked_choices(task: str, given: Sequence[str]) -> tuple[str, ...]:
    choices = tuple(given)
    if task == "mode" and choices not in ((), MODES):
        raise ClassifierError("The task mode has its own choices. For others, use the task choice.")
    if task != "choice":
        return MODES if task == "mode" else ()
    if isinstance(given, str) or not choices or len(set(choices) - {""}) < len(choices):
        raise ClassifierError(f"`choices` must be a list of different names, not {given!r}.")
    return choices


def _builds_on(recipe: str, model: Model | None) -> bool:
    """A baseline on top of some other concept model would not be that baseline."""
    return model is not None and (
        recipe in OWN_RECIPES or recipe == check_recipe(model.info.task, model.info.recipe)[0]
    )


def _ranker_of(model: Model, run: Run) -> ConceptRanker:
    ranker = model._suggester  # noqa: SLF001 (hidden from users, not from this package)
    if isinstance(ranker, SetSuggester):
        ranker = ranker.names
    if not isinstance(ranker, ConceptRanker):
        raise ClassifierError(f"`concept_model` was trained for {model.info.task}, not concept.")
    run.encoder_used = model.info.encoder
    return ranker


def _usable(
    task: str,
    examples: Sequence[Example],
    catalogue: Catalogue,
    choices: Sequence[str],
    notes: list[str],
    kind: str,
) -> list[Example]:
    """The examples that can teach something. Placeholders and retired concepts are noted."""
    usable, placeholders, retired = [], 0, 0
    for number, example in enumerate(examples, start=1):
        value = example.label if choices else example.resolution
        if value not in (choices or RESOLUTIONS):
            raise ClassifierError(
                f"The {kind} example {number} has {value!r}, which is not one of: "
                f"{', '.join(choices or RESOLUTIONS)}."
            )
        typed = task == "open_concept" and bool(example.argument.open_concept)
        listed = bool(choices) or catalogue.label_of(example) >= 0
        if example.concept_set is not None and not choices:
            columns = map(catalogue.label_of, example.one_for_each_concept())
            keys = tuple(dict.fromkeys(catalogue.keys[c] for c in columns if c >= 0))
            has_list = not {"", example.argument.topic}.isdisjoint(catalogue.topics)
            listed = bool(keys) or (has_list and not example.concept_set)
            example = replace(example, concept_set=keys)
        if not typed and catalogue.is_placeholder(example.argument.text):
            placeholders += 1
        elif typed and listed and example.resolution == "new":
            # It has joined the list since, so the next one like it maps to it.
            usable.append(replace(example, resolution="mapped"))
        elif listed or (typed and example.resolution != "mapped"):
            usable.append(example)
        else:
            retired += 1
    named = "examples for comparing models" if kind == "dev" else "training examples"
    if placeholders:
        notes.append(f"Non-answers left out of the {named}: {placeholders}.")
    if retired:
        notes.append(f"Left out of the {named}, as not in the concept list: {retired}.")
    return usable
