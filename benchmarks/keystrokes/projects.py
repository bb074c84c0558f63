"""The same dev items in two projects, of which only one has a suggester."""

import csv
import gzip
import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.keystrokes.driving import Record
from benchmarks.report import data_file
from benchmarks.servers.annotator import ADD_PEOPLE, logins_in
from benchmarks.servers.arguendo import Arguendo, write_arguments

SEED = 0
TRAINING_ARGUMENTS = 30_000


@dataclass(frozen=True)
class Corpus:
    kind: str
    task: str
    # For `create_project`.
    options: list[str]
    golds: list[Record]
    # Essays have none: their model takes long to train, and the rules need no labels.
    training_file: Path | None = None


def essays(site: Arguendo) -> Corpus:
    texts = data_file("corpora/essays/brat-project-final.zip")
    site.command("create_project", "corpus", "--kind=essays")
    site.command("import_data", "corpus", texts, "--splits", data_file("corpora/essays/split.csv"))
    records = exported(site, "corpus")
    golds = random.Random(SEED).sample([r for r in records if r["split"] == "dev"], 20)
    return Corpus("essays", "structure", [], golds)


def arguments(site: Arguendo) -> Corpus:
    with gzip.open(data_file("corpora/chile/dev.csv.gz"), "rt", encoding="utf-8", newline="") as f:
        golds = random.Random(SEED).sample(list(csv.DictReader(f)), 200)
    options = ["--language=es", f"--concepts={data_file('corpora/chile/concepts.csv')}"]
    training = write_arguments(site.folder / "training.csv", TRAINING_ARGUMENTS)
    return Corpus("arguments", "concept", options, golds, training)


CORPORA: dict[str, Callable[[Arguendo], Corpus]] = {"essays": essays, "arguments": arguments}


def create(site: Arguendo, slug: str, corpus: Corpus) -> str:
    """Make a project whose queue is the gold items, unlabelled, and return an annotator's login."""
    site.command("create_project", slug, f"--kind={corpus.kind}", *corpus.options)
    none_blind = f"Project.objects.filter(slug={slug!r}).update(blind_share=0)"
    site.command(
        "shell", "-c", none_blind + ADD_PEOPLE.format(count=1, role="annotator", slug=slug)
    )
    login = logins_in(site.log.read_text())[-1]
    file = site.folder / f"{slug}.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in corpus.golds))
    site.command("import_data", slug, file, "--labels=ignore", "--split=test")
    return login


def add_suggestions(site: Arguendo, slug: str, corpus: Corpus, model: Path | None) -> str:
    """Returns a description of the suggester."""
    if model:
        site.command("import_model", slug, model.resolve(), "--use")
    elif corpus.training_file:
        site.command("import_data", slug, corpus.training_file)
        site.command("retrain", slug)
    site.command("suggest", slug)
    ((recipe, encoder, labels),) = site.query(
        "SELECT recipe, encoder, labels FROM learning_modelversion WHERE is_current AND "
        f"task = '{corpus.task}' AND "
        f"project_id = (SELECT id FROM corpus_project WHERE slug = '{slug}')"
    )
    return f"recipe {recipe}, encoder {encoder or 'none'}, {labels} labels"


def exported(site: Arguendo, slug: str) -> list[Record]:
    path = site.folder / f"{slug}-export.jsonl"
    site.command("export_data", slug, "--format=jsonl", "--out", path)
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
