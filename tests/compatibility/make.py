"""Makes this release's fixture from the sample: `python -m tests.compatibility.make`.

Run it once for each release, and commit the new folder. An earlier release's is never made again.
Every answer in it is the sample's model-written label, or a suggestion.
"""

import gzip
import json
import os
import re
import shutil
import tempfile
import tomllib
from decimal import Decimal
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASES = Path(__file__).with_name("releases")
ESSAYS, ARGUMENTS = "sample-essays", "sample-arguments"


def make_encoder(folder, texts):
    """An essay model carries its encoder, and the smallest on the hub takes 17 MB."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted(set(re.findall(r"\w+|\S", " ".join(texts).lower())))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder)


def load_texts(slug):
    """A sample with final labels in place of its simulated work, which would fill the seats."""
    from annotate.exchange.imports.service import ImportOptions, import_files
    from annotate.sample.catalogue import SAMPLES
    from annotate.sample.loading import begin

    sample = SAMPLES[slug]
    project, rows = begin(sample), sample.rows()
    labelled = [row for row in rows[-sample.labelled :] if not row.get("open_concept")]
    for some, use in (rows, "ignore"), (labelled, "final"):
        Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in some))
        import_files(project, ["rows.jsonl"], ImportOptions(labels=use))


def work_on(project):
    """Leaves agreed, disputed, revised, corrected, skipped and unfinished work."""
    from annotate.accounts.models import User
    from annotate.corpus.members import add_member, invite
    from annotate.labels.assignments import skip
    from annotate.labels.submissions import submit
    from annotate.quality.pay import statements
    from annotate.quality.review.inspection import give_verdict
    from annotate.quality.validation import samples
    from annotate.workbench import drafts, flags
    from annotate.workbench.queue import next_assignment

    roles = {"manager": "manager", "annotator1": "annotator", "annotator2": "annotator"}
    manager, first, second = (
        add_member(project, User.objects.get(username=name), role) for name, role in roles.items()
    )
    statements.set_rate(project, Decimal("0.15"), "USD", by=manager.person)
    invite(project, "annotator", by=manager.person)

    def suggested(assignment):
        return {task: assignment.shown[task]["answer"] for task in assignment.tasks}

    def other(assignment):
        nothing = {"structure": {"spans": [], "relations": []}, "concept": {"concept": None}}
        return {task: nothing.get(task, answer) for task, answer in suggested(assignment).items()}

    def label(member, answers):
        assignment = next_assignment(member)
        return submit(assignment, answers(assignment), by=member, seconds=12.5)

    revised, inspected, _disputed = (label(first, each) for each in (other, other, suggested))
    submit(revised, suggested(revised), by=first)
    for answers in (suggested, suggested, other):
        label(second, answers)
    flags.ask(inspected, "¿Así está bien?")
    give_verdict(inspected, "corrected", by=manager, answers=suggested(inspected))
    skip(next_assignment(second), "I am not sure of the answer")
    samples.start_validation(project, 2, by=manager.person)
    in_hand = next_assignment(first)
    drafts.save_draft(in_hand, drafts.Edit(suggested(in_hand), seconds=3, tab="tab", step=1))


def train():
    """Each new model is put to use, better or not, so that its weights are kept."""
    from django.core.management import call_command

    from annotate.corpus.models import Item
    from annotate.learning.models import ModelVersion
    from annotate.learning.versions.records import make_current
    from annotate.sample.catalogue import SAMPLES
    from tests.mining.essays import ENCODER

    untouched = set(Item.objects.filter(assignments=None).values_list("key", flat=True))
    typed = [row for row in SAMPLES[ARGUMENTS].rows() if row["resolution"] == "mapped"]
    lines = [json.dumps(row) + "\n" for row in typed if row["id"] in untouched]
    Path("typed.jsonl").write_text("".join(lines))
    call_command("import_data", ARGUMENTS, "typed.jsonl")
    essays = Item.objects.filter(project__slug=ESSAYS)
    make_encoder("encoder", essays.values_list("text", flat=True))
    for slug, task, *options in [
        (ESSAYS, "structure", "encoder=encoder", "members=1", "int8=false"),
        (ARGUMENTS, "concept", f"encoder={ENCODER}"),
        (ARGUMENTS, "concept", "encoder=none"),
        (ARGUMENTS, "open_concept", "encoder=none"),
        (ARGUMENTS, "mode", "encoder=none"),
    ]:
        call_command("retrain", slug, task=task, option=options, force=True)
        make_current(ModelVersion.objects.filter(task=task, number__gt=0).latest("number"))


def build(folder):
    from django.core.management import call_command
    from django.db import connection

    from annotate.accounts.models import User
    from annotate.api.authentication import issue_token
    from annotate.corpus.models import Project
    from annotate.jobs.models import Job
    from tests.compatibility.observing import observe
    from tests.factories import PASSWORD, run_jobs

    call_command("migrate", verbosity=0)
    for name in ("manager", "annotator1", "annotator2"):
        User.objects.create_user(name, password=PASSWORD)
    for slug in ESSAYS, ARGUMENTS:
        load_texts(slug)
    run_jobs()
    for project in Project.objects.all():
        work_on(project)

    train()
    run_jobs()

    token = issue_token(User.objects.get(username="manager"), "fixture")
    Job.objects.update(worker="")
    call_command("backup", folder / "backup.zip")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO 'copy.sqlite3'")
    (folder / "arguendo.sqlite3.gz").write_bytes(gzip.compress(Path("copy.sqlite3").read_bytes()))
    expected = {"password": PASSWORD, "token": token, "observed": observe()}
    (folder / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode()))


def main():
    import django

    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    if (RELEASES / version).exists():
        raise SystemExit(f"Release {version} has its fixture already.")
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)
        os.environ.update(
            ARGUENDO_HOME=home,
            ARGUENDO_STORAGE="",
            ARGUENDO_ARGUMENT_ENCODER="none",
            DATABASE_URL="",
            REDIS_URL="",
            DJANGO_SETTINGS_MODULE="annotate.settings",
        )
        django.setup()
        (folder := Path(home, version)).mkdir()
        build(folder)
        shutil.copytree(folder, RELEASES / version)


if __name__ == "__main__":
    main()
