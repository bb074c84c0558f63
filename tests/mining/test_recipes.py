"""What holds for every trained recipe, with a tiny real encoder."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from annotate.scheme.presets import PERSUASIVE_ESSAYS
from mining import recipes
from mining.default.miner import DefaultMiner
from mining.metrics import evaluate
from mining.recipes import MiningError, load, train
from mining.rules.miner import RuleMiner
from mining.structures import Essay, LabelledEssay, Relation, Span, Structure
from tests.mining.essays import (
    DEV,
    ENCODER,
    QUICK,
    TRAIN,
    about,
    assert_well_formed,
    bare,
    labelled,
)

FAST = {"epochs": 3, "batch_size": 2, "encoder_learning_rate": "1e-3", "learning_rate": "1e-2"}
OPTIONS = {
    "default": QUICK | {"epochs": 3, "members": 2},
    "paper": QUICK | FAST | {"tuned_layers": 1},
    "bert-crf": QUICK | FAST | {"tuned_layers": 1},
    "targer": QUICK | {"epochs": 3, "learning_rate": 1e-2, "dropout": 0.1},
}
ONE = QUICK | {"members": 1, "batch_size": 2}
ESSAYS = [item.essay for item in DEV]


@pytest.fixture(scope="module")
def trained():
    return {name: train(name, TRAIN, DEV, options=options) for name, options in OPTIONS.items()}


@pytest.fixture(params=OPTIONS)
def miner(request, trained):
    return trained[request.param]


@pytest.fixture
def saved(trained, tmp_path):
    trained["default"].save(tmp_path / "model")
    return tmp_path / "model"


def test_a_handful_of_essays_teach_what_the_rules_get_wrong(miner):
    unseen = [about("playgrounds"), about("concert halls")]
    essays = [item.essay for item in unseen]
    assert evaluate(unseen, RuleMiner().predict(essays))["f_micro"] < 0.4
    assert evaluate(unseen, miner.predict(essays))["f_micro"] > 0.7
    assert len(miner.history) == 3


def test_default_learns_stances_and_relations(trained):
    unseen = about("playgrounds")
    assert bare(trained["default"].predict([unseen.essay])[0]) == unseen.structure


def test_each_weight_learns_at_one_rate_and_the_word_networks_inputs_slowly(trained):
    miner = trained["default"]
    rates = [(id(w), rate) for part, rate in miner.parameter_groups() for w in part.parameters()]
    assert sorted(key for key, _ in rates) == sorted(map(id, miner.parameters()))
    for member in miner.members:
        assert dict(rates)[id(member.project.weight)] < dict(rates)[id(member.tags.weight)]


def test_a_saved_model_predicts_the_same_and_holds_no_pickle(miner, tmp_path, monkeypatch):
    miner.save(tmp_path / "model")
    monkeypatch.setattr("mining.neural.encoder.Encoder.fetch", None)
    again = load(tmp_path / "model")
    assert (again.recipe, again.history) == (miner.recipe, miner.history)
    assert again.predict(ESSAYS) == miner.predict(ESSAYS)
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".safetensors"}


def test_a_long_essay_is_read_to_its_end(miner):
    body = "[P Visitors spend more where there are parks]. [C The economy gains from parks].\n"
    essay = labelled(body * 80).essay
    (structure,) = miner.predict([essay])
    assert_well_formed(essay, structure)
    assert structure.spans[-1].end > 0.9 * len(essay.text)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.lists(st.text() | st.sampled_from(["I think that parks help us all.", " "]), max_size=4))
@example(["\u200b", "\ud83d broken 😀 text is here", "a" * 3000, "word " * 700])
@example([])
def test_any_text_gets_well_formed_spans(trained, paragraphs):
    starts = [sum(len(p) + 1 for p in paragraphs[:index]) for index in range(len(paragraphs))]
    offsets = tuple((s, s + len(p)) for s, p in zip(starts, paragraphs, strict=True))
    essay = Essay("\n".join(paragraphs), offsets)
    for miner in (*trained.values(), RuleMiner("en"), RuleMiner("es")):
        assert_well_formed(essay, miner.predict([essay])[0])


def test_a_suggestion_does_not_depend_on_the_rest_of_its_batch(trained):
    together = trained["default"].predict(ESSAYS)
    assert bare(together[2]) == bare(trained["default"].predict(ESSAYS[2:3])[0])
    assert trained["default"].predict([]) == []


def test_stances_and_relations_that_a_project_leaves_out_are_not_suggested():
    plain = [
        replace(
            item, structure=Structure(tuple(replace(s, stance=None) for s in item.structure.spans))
        )
        for item in TRAIN[:2]
    ]
    miner = train("default", [*plain, labelled("Nothing is argued here.")], [], options=ONE)
    (structure,) = miner.predict(ESSAYS[:1])
    assert miner.history == [None]
    assert structure.spans and not structure.relations
    assert {span.stance for span in structure.spans} == {None}


def test_links_from_claims_across_paragraphs_are_learned_where_a_project_has_them():
    def linked(item):
        return replace(
            item, structure=replace(item.structure, relations=(Relation(2, 0, "supports"),))
        )

    miner = train("default", [linked(item) for item in TRAIN], options=ONE | {"epochs": 4})
    assert bare(miner.predict(ESSAYS[:1])[0]) == linked(DEV[0]).structure


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_essays_without_spans_teach_that_there_are_none(recipe):
    empty = [LabelledEssay(item.essay, Structure()) for item in TRAIN[:2]]
    miner = train(recipe, empty, empty, options=OPTIONS[recipe] | {"epochs": 1})
    assert miner.predict(ESSAYS[:1]) == [Structure()]


def test_spanish_is_learned_with_a_multilingual_encoder():
    spanish = [
        labelled(f"[M Cada barrio necesita {x}]. ¿Por qué? Pues [P los niños aman los {x}].")
        for x in ("parques", "museos", "jardines")
    ]
    encoder = {"encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
    miner = train("default", spanish[:2], language="es", options=ONE | encoder | {"epochs": 2})
    assert bare(miner.predict([spanish[2].essay])[0]) == spanish[2].structure


def test_a_cancelled_run_resumes_and_ends_like_an_unbroken_one(tmp_path):
    class Cancelled(Exception):
        pass

    def cancel(share, message):
        if message == "Epoch 2 of 2":
            raise Cancelled

    def run(**more):
        return train("default", TRAIN, DEV, options=ONE | {"epochs": 2}, **more)

    with pytest.raises(Cancelled):
        run(progress=cancel, checkpoint_dir=tmp_path)
    reports = []
    resumed = run(progress=lambda *report: reports.append(report), checkpoint_dir=tmp_path)
    shares = [share for share, _ in reports]
    assert shares == sorted(shares) and shares[-1] == 1
    assert not any(message.startswith("Epoch 1") for _, message in reports)
    assert resumed.predict(ESSAYS) == run().predict(ESSAYS)
    assert not list(tmp_path.iterdir())


def test_the_seed_decides_the_model_and_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    one, other = (train("default", TRAIN, options=ONE | {"seed": seed}) for seed in ("1", "2"))
    assert one.predict(ESSAYS) != other.predict(ESSAYS)
    assert torch.equal(before, torch.get_rng_state())


def test_training_can_start_from_the_current_model_and_leaves_it_unchanged(miner):
    before = miner.predict(ESSAYS)
    still = {"epochs": 1, "batch_size": 1, "learning_rate": 0}
    if miner.recipe in ("paper", "bert-crf"):
        still["tuned_layers"] = 0
    child = train(miner.recipe, TRAIN[:1], options=still, start_from=miner)
    assert child.options.encoder == ENCODER
    assert f"keeps the encoder {ENCODER}. Trained from scratch" in child.notes[0]
    assert evaluate(DEV, child.predict(ESSAYS))["f_micro"] > 0.7
    assert miner.predict(ESSAYS) == before


def test_a_current_model_of_another_shape_is_passed_over(trained, caplog):
    assert len(train("default", TRAIN, options=ONE, start_from=trained["default"]).members) == 1
    assert "Starting afresh" in caplog.text


def test_default_can_tune_the_top_of_its_encoder(tmp_path):
    options = ONE | {"layers": 2, "tuned_layers": 1, "encoder_learning_rate": 1e-3}
    tuned = train("default", TRAIN, options=options)
    original = type(tuned.encoder).fetch(ENCODER).half().float().state_dict()
    moved = {n for n, w in tuned.encoder.state_dict().items() if not torch.equal(w, original[n])}
    assert moved and all(".layer.1." in name for name in moved)
    tuned.save(tmp_path)
    in_int8 = tuned.predict(ESSAYS)
    assert load(tmp_path).predict(ESSAYS) == in_int8
    tuned.encoder.use_int8(False)
    assert tuned.predict(ESSAYS) != in_int8


@pytest.mark.parametrize(
    ("language", "device", "encoder", "tuned"),
    [
        ("en", "cpu", "FacebookAI/roberta-base", False),
        ("es-CL", "cpu", "FacebookAI/xlm-roberta-base", False),
        ("en", "cuda", "FacebookAI/roberta-large", True),
    ],
)
def test_default_picks_its_encoder_by_language_and_device(language, device, encoder, tuned):
    options = DefaultMiner.complete(recipes.OPTIONS["default"](), language, torch.device(device))
    assert (options.encoder, bool(options.tuned_layers)) == (encoder, tuned)


def test_prediction_halves_its_batch_when_memory_runs_out(trained, monkeypatch):
    miner = trained["default"]
    expected, mine = [bare(structure) for structure in miner.predict(ESSAYS)], miner.mine

    def cramped(layouts):
        if len(layouts) > 2:
            raise torch.OutOfMemoryError
        return mine(layouts)

    monkeypatch.setattr(miner, "mine", cramped)
    assert [bare(structure) for structure in miner.predict(ESSAYS)] == expected


@pytest.mark.parametrize(
    ("recipe", "options", "message"),
    [
        ("best", {}, "no essay recipe 'best'. Choose from default, paper"),
        ("default", {"epoch": 2}, "Unknown option 'epoch'. This recipe takes epochs"),
        ("rules", {"epochs": 2}, "Unknown option 'epochs'"),
        ("default", {"epochs": "two"}, "epochs must be a whole number, 1 or more, not 'two'"),
        ("default", {"epochs": 0}, "epochs must be a whole number, 1 or more"),
        ("default", {"dropout": "nan"}, "dropout must be a number, from 0 to 0.9"),
        ("default", {"int8": "maybe"}, "int8 must be true or false"),
        ("paper", {"claim-scale": "word"}, "claim-scale must be one of essay, paragraph"),
        ("default", {"encoder": "/no/such/folder"}, "Cannot load the encoder '/no/such/folder'"),
    ],
)
def test_bad_options_are_named(recipe, options, message):
    with pytest.raises(MiningError, match=message):
        train(recipe, TRAIN, options=options)


@pytest.mark.parametrize(
    ("structure", "message"),
    [
        (Structure((Span(0, 9999, "Claim"),)), "essay 2: the offsets 0–9999 of span 0"),
        (Structure((Span(0, 5, "Thesis"),)), '"Thesis" is not one of MajorClaim'),
        (Structure((Span(0, 5, "Claim", "Pro"),)), '"Pro" is not one of For'),
        (Structure((), (Relation(0, 1, "supports"),)), 'points to "0", which is no span'),
        (Structure((Span(0, 5, "Claim"), Span(3, 9, "Claim"))), "0 and 1 overlap"),
    ],
)
def test_bad_labels_are_named(structure, message):
    with pytest.raises(MiningError, match=message):
        train("default", [TRAIN[0], LabelledEssay(TRAIN[1].essay, structure)])


def test_training_needs_an_essay():
    with pytest.raises(MiningError, match="no essay"):
        train("default", [LabelledEssay(Essay(" ", ((0, 1),)), Structure())])


@pytest.mark.parametrize(
    "name", ["miner.json", "weights.safetensors", "encoder/config.json", "encoder/tokenizer.json"]
)
def test_a_damaged_or_missing_file_is_reported(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:100])
    with pytest.raises(MiningError, match="is damaged"):
        load(saved)
    (saved / name).unlink()
    with pytest.raises(MiningError, match=str(saved)):
        load(saved)


def test_a_newer_format_is_refused(saved):
    manifest = json.loads((saved / "miner.json").read_text())
    (saved / "miner.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(MiningError, match=r"format version 99.*Upgrade"):
        load(saved)


def test_a_model_saved_without_a_scheme_has_the_preset(saved, trained):
    manifest = json.loads((saved / "miner.json").read_text())
    del manifest["scheme"]
    (saved / "miner.json").write_text(json.dumps(manifest))
    assert load(saved).scheme == PERSUASIVE_ESSAYS
    assert load(saved).predict(ESSAYS) == trained["default"].predict(ESSAYS)


def test_saving_replaces_a_model_but_never_other_files(saved):
    RuleMiner("es").save(saved)
    assert load(saved).language == "es"
    shutil.move(saved / "miner.json", saved / "notes.txt")
    with pytest.raises(MiningError, match="not a model"):
        RuleMiner().save(saved)
    assert [path.name for path in saved.parent.rglob("*")] == ["model", "notes.txt"]


def test_rules_and_measures_need_no_torch():
    code = "import sys, mining; mining.train('rules'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
