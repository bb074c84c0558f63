"""Each section trains what it needs, or finds it in the work folder, and yields its figures."""

from collections.abc import Callable, Iterator, Mapping
from statistics import fmean
from typing import Any

import mining
from benchmarks.essays.bench import Bench, stopwatch
from benchmarks.report import Figure
from mining.networks import build
from mining.rules.miner import RuleMiner

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# The paper's own settings take many hours on a CPU. With so few steps, the steps must be longer.
REDUCED = {
    "encoder": SMALL_ENCODER,
    "layers": 4,
    "tuned_layers": 4,
    "epochs": 3,
    "batch_size": 2,
    "encoder_learning_rate": 2e-4,
    "learning_rate": 2e-3,
}
TINY = REDUCED | {
    "encoder": "google/bert_uncased_L-2_H-128_A-2",
    "epochs": 2,
    "encoder_learning_rate": 5e-4,
}
SHALLOW = REDUCED | {"layers": 2, "tuned_layers": 2, "epochs": 2}
TARGER = {"encoder": SMALL_ENCODER, "epochs": 6, "learning_rate": 3e-3}
# To compare with the published figures.
PAPERS_POINTER = {"claim_within": "paragraph", "claim_abstains": False}
_TIMED_ESSAYS = 16
_SEEDS = 3


def rules(bench: Bench) -> Iterator[Figure]:
    predict = RuleMiner().predict
    dev = bench.score("dev", predict(bench.splits["dev"]), "rules")
    yield Figure("rules, dev: F_micro", 100 * dev["f_micro"], at_least=48)
    test = bench.score("test", predict(bench.splits["test"]), "rules")
    yield from f_scores("rules, test", test)
    yield from _help_given("rules, test", test)


def default(bench: Bench) -> Iterator[Figure]:
    miner, seconds = bench.trained("default")
    dev = bench.score("dev", miner.predict(bench.splits["dev"]), "default")
    yield from f_scores("default, dev", dev)
    yield Figure("default, dev: relations F1", 100 * dev["relations_f1"])
    test = bench.score("test", miner.predict(bench.splits["test"]), "default")
    yield from f_scores("default, test", test, {"F_micro": 76, "F_macro": 73})
    yield from _help_given("default, test", test, relations=45)
    yield from training_time("default", seconds, minutes=30)


def curve(bench: Bench) -> Iterator[Figure]:
    """Each seed has other essays. Dev only scores these models, and chooses nothing."""
    untrained = bench.score("dev", RuleMiner().predict(bench.splits["dev"]), "rules")
    yield Figure("dev F_micro from 0 essays", 100 * untrained["f_micro"])
    train, dev = bench.splits["train"], bench.splits["dev"]
    for count, target in ((10, 64.5), (50, 68)):
        scores = []
        for seed in range(_SEEDS):
            essays = train[seed * count : (seed + 1) * count]
            predicted = mining.train("default", essays, options={"seed": seed}).predict(dev)
            scores.append(100 * bench.score("dev", predicted, f"{count}, seed {seed}")["f_micro"])
        name = f"dev F_micro from {count} essays"
        yield Figure(f"{name}, mean", fmean(scores), at_least=target)
        yield Figure(f"{name}, lowest", min(scores))
        yield Figure(f"{name}, highest", max(scores))


def speed(bench: Bench) -> Iterator[Figure]:
    """Untrained weights cost `paper` as much time as trained ones. `default` scores each span that
    it proposes, so it learns just enough to propose a usual number.
    """
    miner, _ = bench.trained("default", {"epochs": 2}, essays=10)
    essays = bench.splits["dev"][:_TIMED_ESSAYS]
    contenders = {"default": miner, "paper with BERT-base": build("paper", "en", {})}
    totals = {name: {"wall": 0.0, "cpu": 0.0} for name in contenders}
    for contender in contenders.values():
        contender.predict(bench.splits["train"][:1])
    # In turns, so that a change in the machine's load falls on both.
    for first in range(0, len(essays), 4):
        for name, contender in contenders.items():
            with stopwatch() as seconds:
                contender.predict(essays[first : first + 4])
            totals[name] = {clock: totals[name][clock] + seconds[clock] for clock in seconds}
    for name, total in totals.items():
        yield Figure(f"{name}: essays a CPU second", len(essays) / total["cpu"])
    spans = sum(len(structure.spans) for structure in miner.predict(essays))
    yield Figure("default: spans an essay", spans / len(essays), at_least=10)
    ours, theirs = totals.values()
    yield Figure(
        "default against paper: speed in CPU time", theirs["cpu"] / ours["cpu"], at_least=10
    )
    yield Figure("default against paper: speed on the clock", theirs["wall"] / ours["wall"])


def int8(bench: Bench) -> Iterator[Figure]:
    """The same trained networks, reading through the int8 and the full-precision encoder."""
    miner, _ = bench.trained("default")
    scores, times = [], []
    for wanted in (True, False):
        miner.encoder.use_int8(wanted)
        with stopwatch() as seconds:
            predicted = miner.predict(bench.splits["dev"])
        scores.append(100 * bench.score("dev", predicted, f"default, int8 {wanted}")["f_micro"])
        times.append(seconds["cpu"])
    yield Figure("int8: dev F_micro given up", scores[1] - scores[0], at_most=0.5)
    yield Figure("int8: speed against full precision", times[1] / times[0])


def dropout(bench: Bench) -> Iterator[Figure]:
    for rate, score in _scores_by_dropout(bench).items():
        yield Figure(f"paper with BERT-tiny, dropout {rate}, dev: F_micro", 100 * score)


def paper(bench: Bench) -> Iterator[Figure]:
    miner, seconds = bench.trained("paper", _tuned(bench) | PAPERS_POINTER)
    essays = bench.splits["test"]
    for name, predict in (("paper before fusion", miner.before_fusion), ("paper", miner.predict)):
        yield from f_scores(f"{name}, test", bench.score("test", predict(essays), name))
    for label, count in miner.learned["top"].items():
        yield Figure(f"paper: {label} spans kept", count)
    yield Figure("paper: overlap threshold", miner.learned["overlap_threshold"])
    yield Figure("paper: dropout", miner.options.dropout)
    yield from training_time("paper", seconds)


def fusion(bench: Bench) -> Iterator[Figure]:
    """With no bar, the same claim pointer names a claim in every paragraph, as the paper's does."""
    miner, seconds = bench.trained("paper", SHALLOW)
    chosen = miner.learned["least_claim_chance"]
    yield Figure("paper: least chance of a claim", chosen)
    for pointer, least in (("abstaining", chosen), ("never abstaining", 0.0)):
        miner.learned["least_claim_chance"] = least
        for stage, predict in (("before", miner.before_fusion), ("after", miner.predict)):
            name = f"{pointer}, {stage} fusion"
            scores = bench.score("test", predict(bench.splits["test"]), name)
            yield from f_scores(f"{name}, test", scores)
    yield from training_time("paper", seconds)


def baselines(bench: Bench) -> Iterator[Figure]:
    options = _tuned(bench)
    # As in the paper, BERT-CRF on essays is the very model that finds the premises.
    on_essays: Any = build("bert-crf", "en", options)
    on_essays.tagger = bench.trained("paper", options | PAPERS_POINTER)[0].submodules["Premise"]
    miners = {"BERT-CRF on essays": on_essays}
    # A paragraph is a fourth or a fifth of an essay, so the scales take a like number of steps.
    for name, recipe, given in (
        ("BERT-CRF on paragraphs", "bert-crf", options | {"scale": "paragraph", "batch_size": 8}),
        ("TARGER on essays", "targer", TARGER | {"scale": "essay", "batch_size": 2}),
        ("TARGER on paragraphs", "targer", TARGER | {"scale": "paragraph", "batch_size": 8}),
    ):
        miners[name] = bench.trained(recipe, given)[0]
    for name, miner in miners.items():
        test = bench.score("test", miner.predict(bench.splits["test"]), name)
        yield from f_scores(f"{name}, test", test)


def _scores_by_dropout(bench: Bench) -> dict[float, float]:
    scores = {}
    for rate in (0.1, 0.2, 0.3):
        miner, _ = bench.trained("paper", TINY | PAPERS_POINTER | {"dropout": rate})
        predicted = miner.predict(bench.splits["dev"])
        scores[rate] = bench.score("dev", predicted, f"paper, dropout {rate}")["f_micro"]
    return scores


def _tuned(bench: Bench) -> dict[str, Any]:
    scores = _scores_by_dropout(bench)
    return REDUCED | {"dropout": max(scores, key=lambda rate: scores[rate])}


SECTIONS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    section.__name__: section
    for section in (rules, default, curve, speed, int8, dropout, paper, fusion, baselines)
}


def f_scores(
    name: str, scores: Mapping[str, Any], targets: Mapping[str, float] = {}
) -> Iterator[Figure]:
    for measure in ("F_micro", "F_macro"):
        yield Figure(f"{name}: {measure}", 100 * scores[measure.lower()], targets.get(measure))
    for label, of_type in scores["by_type"].items():
        yield Figure(f"{name}: F of {label}", 100 * of_type["f1"])


def training_time(
    name: str, seconds: Mapping[str, float], minutes: float | None = None
) -> Iterator[Figure]:
    yield Figure(f"{name}: CPU minutes of training", seconds["cpu"] / 60, at_most=minutes)
    yield Figure(f"{name}: minutes of training on the clock", seconds["wall"] / 60)


def _help_given(
    name: str, scores: Mapping[str, Any], relations: float | None = None
) -> Iterator[Figure]:
    yield Figure(f"{name}: relations F1", 100 * scores["relations_f1"], at_least=relations)
    yield Figure(f"{name}: stance F1", 100 * scores["stance_f1"])
    yield Figure(f"{name}: calibration error", 100 * scores["calibration_error"])
    for kind, count in scores["edits"].items():
        yield Figure(f"{name}: edits, {kind.replace('_', ' ')}", count)
