"""`default` beside SetFit, with the same encoder and labels. Each starts in a new process, and its
time runs until it is trained: imports, loading the encoder and all encoding count."""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import fmean

from benchmarks.few_labels.cold_start import in_new_process
from benchmarks.few_labels.corpora import SEEDS, nhs_of_one_theme, over_seeds
from benchmarks.report import Figure
from classifiers import default_encoder

PYTHON = Path(".peers/setfit/bin/python")
# Left to itself, it takes every pair of labels: hours on a CPU. The rate suits so short a run.
_SETTINGS = {"num_iterations": 20, "max_steps": 120, "body_learning_rate": 1e-4}
_LONGEST = 64  # subwords, as for our encoder

_Outcome = tuple[list[list[str]], float]  # each held-out text's ranking, and the CPU seconds


def _ours(labels: int, seed: int) -> _Outcome:
    project = nhs_of_one_theme()
    model, _ = project.after(labels, seed)
    seconds = time.process_time()
    predictions = model.predict([e.argument for e in project.dev], project.concepts, explain=False)
    return [[candidate.name for candidate in each.candidates] for each in predictions], seconds


def _setfit(labels: int, seed: int) -> _Outcome:
    """It gets each concept's name as one more example, as `default` does."""
    project = nhs_of_one_theme()
    names, examples = [c.name for c in project.concepts], project.shuffled(seed)[:labels]
    job = {
        "encoder": default_encoder(project.language),
        "longest": _LONGEST,
        "settings": _SETTINGS | {"seed": seed},
        "texts": [example.argument.text for example in examples] + names,
        "labels": [*(names.index(example.label) for example in examples), *range(len(names))],
        "held_out": [example.argument.text for example in project.dev],
    }
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_name("run_setfit.py")
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        subprocess.run([PYTHON.absolute(), "-I", script, folder], check=True)
        result = json.loads((folder / "result.json").read_text(encoding="utf-8"))
    return [[names[label] for label in row] for row in result["rankings"]], result["seconds"]


def _measures(outcome: _Outcome) -> dict[str, float]:
    """Every held-out answer counts, placeholders too."""
    rankings, seconds = outcome
    pairs = list(zip(nhs_of_one_theme().dev, rankings, strict=True))
    tops = {f"top{k}": 100 * fmean(e.label in names[:k] for e, names in pairs) for k in (1, 5)}
    return tops | {"CPU s": seconds}


def compare(labels: int) -> list[Figure]:
    sides: dict[str, list[dict[str, float]]] = {"default": [], "SetFit": []}
    for seed in SEEDS:
        sides["default"].append(_measures(in_new_process(_ours, labels, seed)))
        sides["SetFit"].append(_measures(_setfit(labels, seed)))
        print(f"Seed {seed}:", {side: runs[-1] for side, runs in sides.items()}, flush=True)
    figures = [
        figure
        for side, runs in sides.items()
        for key in runs[0]
        for figure in over_seeds(f"{side}, {labels:,} labels, {key}", [run[key] for run in runs])
    ]
    pairs = list(zip(*sides.values(), strict=True))
    return [
        *figures,
        *over_seeds("Points ahead, top1", [a["top1"] - b["top1"] for a, b in pairs], at_least=0.1),
        *over_seeds("Share of its time", [a["CPU s"] / b["CPU s"] for a, b in pairs], at_most=0.2),
    ]
