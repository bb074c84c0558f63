"""Small projects, made through the product's services where it has them."""

import re
from itertools import count

from annotate.accounts.models import User
from annotate.corpus.concepts import add_concept
from annotate.corpus.draws import lottery_of
from annotate.corpus.members import add_member
from annotate.corpus.models import Import, Item
from annotate.corpus.projects import create_project
from annotate.jobs.embedded import run_next
from annotate.jobs.queues import Queue
from annotate.labels.models import Suggestion
from annotate.labels.policy import starting_state
from annotate.labels.submissions import submit
from annotate.labels.tasks import TASKS
from annotate.learning.models import ModelVersion
from annotate.scheme.concept_sets import set_answer
from annotate.workbench.queue import next_assignment

PASSWORD = "correct horse battery"
CONCEPTS = ["Dignidad", "Justicia", "Igualdad", "Libertad", "Democracia", "Respeto", "Seguridad"]
ESSAY = (
    "Should cities plant more trees?\n\n"
    "Summers are getting hotter. I believe that cities should plant more trees.\n"
    "Firstly, trees keep streets cool. Their shade lowers the heat of the pavement.\n"
    "In conclusion, every street deserves its trees."
)
_numbers = count(1)


def make_project(kind="arguments", slug=None, **settings):
    """No item is blind or a hidden check unless asked. Arguments get CONCEPTS, in Valores."""
    language = "es" if kind == "arguments" else "en"
    project = create_project(slug or f"{kind}-{next(_numbers)}", kind, language=language)
    for name, value in {"blind_share": 0, "gold_share": 0, **settings}.items():
        setattr(project, name, value)
    project.save()
    for name in CONCEPTS if kind == "arguments" else []:
        add_concept(project, name, topic="Valores")
    return project


def make_member(project, role="annotator", username=None):
    person = User.objects.create_user(username or f"{role}{next(_numbers)}", password=PASSWORD)
    return add_member(project, person, role)


def make_item(project, text=None, **fields):
    """An essay's first line is its title, and each other line a paragraph."""
    key = fields.pop("key", f"item-{next(_numbers)}")
    if project.has_essays:
        text = text or ESSAY
        lines = [list(line.span()) for line in re.finditer(r"[^\n]+", text)]
        fields = {"title": text[slice(*lines[0])], "paragraphs": lines[1:], **fields}
    else:
        text = f"Un argumento, {key}" if text is None else text
        fields.setdefault("topic", project.topics.first())
    source, _ = Import.objects.get_or_create(project=project, name="tests", state="published")
    fields = {"split": "train", "lottery": lottery_of(key), **fields}
    item = Item(project=project, source=source, key=key, text=text, **fields)
    item.status, item.open_seats = starting_state(project, item, labelled=[])
    item.save()
    return item


def concept(project, name):
    """The answer that names this concept."""
    return {"concept": project.concepts.get(name=name).pk}


def concept_set(project, *names):
    """The answer that names these concepts, as it is stored."""
    return set_answer(project.concepts.get(name=name).pk for name in names)


def span(text, words, label, id=None, stance=None):
    start = text.index(words)
    return {"id": id, "start": start, "end": start + len(words), "label": label, "stance": stance}


def clean_structure(answer, text):
    return TASKS["structure"].clean(answer, Item(text=text))


def make_suggestion(item, task, answer, confidence=0.9, ranking=(), kind="learned"):
    version, _ = ModelVersion.objects.get_or_create(
        project=item.project,
        task=task,
        is_current=True,
        defaults={"number": 1, "recipe": "test", "is_calibrated": task != "normalisation"},
    )
    fields = {
        "model_version": version,
        "kind": kind,
        "answer": answer,
        "category": TASKS[task].category(answer),
        "confidence": confidence,
        "ranking": list(ranking),
    }
    return Suggestion.objects.update_or_create(fields, item=item, task=task)[0]


def label_next(membership, **answers):
    """Take the next item and submit these answers, by task."""
    return submit(next_assignment(membership), answers, by=membership)


def run_jobs():
    """Run every waiting job here and now."""
    while run_next(Queue.values):
        pass
