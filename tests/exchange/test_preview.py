"""The preview as a browser sends it: every field at what the page shows, but for the changes."""

import re
from copy import copy
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.corpus.models import Import, Item
from annotate.corpus.projects import create_project
from annotate.exchange.imports.service import undo_import
from annotate.exchange.preview.part import field_name
from annotate.labels.models import FinalLabel
from annotate.scheme.questions import Question, questions_as_json
from annotate.scheme.terms import Term
from tests.exchange.samples import json_lines
from tests.exchange.test_pages import run_imports
from tests.factories import make_member, make_project


class Preview:
    def __init__(self, client, project, files, route="imports", field="uploads"):
        uploads = [
            SimpleUploadedFile(name, data if isinstance(data, bytes) else data.encode())
            for name, data in files.items()
        ]
        self.client = client
        self.url = client.post(
            reverse(f"exchange:{route}", args=[project.slug]), {field: uploads}
        ).url
        self._show(client.get(self.url))

    def _show(self, response):
        self.html, self.form = response.content.decode(), response.context.get("form")
        self.text = " ".join(unescape(re.sub("<[^>]*>", " ", self.html)).split())

    def send(self, changes=(), button="preview"):
        """`changes` are by the fields' labels."""
        changes = dict(changes)
        sent = {field.name: changes.pop(field.label, field.value()) for field in self.form}
        assert not changes
        sent = {
            name: value for name, value in sent.items() if value is not None and value is not False
        }
        self._show(self.client.post(self.url, {**sent, button: ""}, follow=True))

    def start(self, changes=()):
        self.send(changes, "start")
        run_imports()

    def links(self):
        """The words of each link to a control, after checking that the control is on the page."""
        links = re.findall(r'<a class="remedy" href="#([^"]+)">([^<]+)</a>', self.html)
        assert all(f' id="{anchor}"' in self.html for anchor, _words in links)
        assert not re.search(r"--[a-z]", self.text)
        return [(unescape(words), anchor) for anchor, words in links]


@pytest.fixture
def preview(client_as):
    def upload(project, files, **where):
        return Preview(client_as(make_member(project, "manager")), project, files, **where)

    return upload


def test_files_with_different_headers_are_mapped_in_one_upload(preview):
    project = make_project()
    files = {
        "a.csv": "Nº,Dijo\n1,Uno\n",
        "b.csv": "Opinó,Dónde\nDos,Talca\n",
        "c.csv": "Nº,Dijo\n3,Tres\n",
    }
    page = preview(project, files)
    anchors = [anchor for words, anchor in page.links() if "column for “Text”" in words]
    assert anchors == ["columns-0", "columns-1", "columns-0"]
    page.send({"Dijo": "text", "Nº": "id"})
    assert "Faults: 1 " in page.text
    page.start({"Opinó": "text"})
    items = Item.objects.of(project).order_by("pk")
    assert [(item.text, item.extra) for item in items] == [
        ("Uno", {}),
        ("Dos", {"Dónde": "Talca"}),
        ("Tres", {}),
    ]


def test_a_choice_on_an_older_page_is_still_about_its_own_label(preview):
    page = preview(make_project(), {"a.csv": "text,mode\nUno,Plan\nDos,Data\nTres,Data\n"})
    older = copy(page)
    page.send({"Plan": "policy"})  # It now comes first.
    older.send({"Data": "fact"})
    assert Import.objects.get().options["choices"]["label_map"] == {"Data": "fact"}


def test_an_unknown_label_is_asked_about_once_with_its_count(preview):
    project = make_project()
    page = preview(
        project, {"a.csv": "text,mode\n" + "".join(f"T{n},<i>Plan\n" for n in range(130))}
    )
    assert page.links() == [("Say what “<i>Plan” is", "id_" + field_name("label", "<i>Plan"))]
    assert "(130 times; also on line 3, 4, 5, 6, 7, …)" in page.text
    assert "<i>" not in page.html
    assert '<option value="policy">Policy</option>' in page.html
    page.send({"<i>Plan": "ignore"})
    page.start({"<i>Plan": "policy"})
    assert Import.objects.get().report["final_labels"] == 130


@pytest.mark.parametrize(
    ("kind", "name", "content", "changes", "link"),
    [
        (
            "arguments",
            "a.csv",
            "Uno,Dos\nTres,Cuatro\n",
            {},
            "Set “Header line (0 for none)” to “0”",
        ),
        ("arguments", "a.csv", "text\nAñoranza de más\n".encode("cp1252"), {}, "Set “Encoding”"),
        ("arguments", "a.csv", "text\nUno\n", {"Encoding": "none"}, "Set “Encoding”"),
        ("arguments", "a.csv", "texto,argumento\nA,B\n", {}, "Choose the column for “Text”"),
        ("arguments", "a.jsonl", '{"dijo": "Uno"}\n', {}, "Choose the column for “Text”"),
        (
            "essays",
            "a.jsonl",
            json_lines({"id": 1, "text": "😀 Boats help us all.", "label": [[3, 13, "Claim"]]}),
            {},
            "Set “Offsets count”",
        ),
    ],
)
def test_a_fault_or_a_guess_links_to_its_control(preview, kind, name, content, changes, link):
    page = preview(make_project(kind), {name: content})
    page.send(changes)
    assert link in dict(page.links())


def test_a_refused_import_names_no_flag_on_any_page(preview):
    page = preview(make_project(), {"a.csv": "Uno,Dos\nTres,Cuatro\n"})
    page.start()
    source = Import.objects.get()
    download = b"".join(page.client.get(page.url + "faults/").streaming_content).decode()
    for said in (source.report["error"], source.job.error, download):
        assert "no text column" in said
        assert "--" not in said


def test_the_examples_have_a_column_for_each_question_that_they_answer(preview):
    tone = Question("tone", "Tone of voice", options=(Term("pos", "Hopeful"), Term("neg", "Bleak")))
    project = make_project(own_questions=questions_as_json([tone]), tasks=["concept", "tone"])
    page = preview(
        project, {"a.jsonl": json_lines({"id": 1, "text": "Uno", "answers": {"tone": "pos"}})}
    )
    assert "Id Text Tone of voice 1 Uno Hopeful" in page.text


def _essay(key, *spans):
    """A brat pair. A span is a type and its words."""
    text = "Ferries matter. They keep jobs open."
    lines = (
        f"T{n}\t{label} {text.index(words)} {text.index(words) + len(words)}\t{words}\n"
        for n, (label, words) in enumerate(spans, start=1)
    )
    return {f"{key}.txt": text, f"{key}.ann": "".join(lines)}


def test_the_scheme_that_files_bring_is_shown_stored_and_undone(preview):
    project = create_project("own", "essays", scheme="from-data")
    files = _essay("one", ("Thesis", "Ferries matter"), ("Ground", "They keep jobs open"))
    files["one.ann"] += "R1\tbacks Arg1:T2 Arg2:T1\nA1\tStrength T2 High\n"
    page = preview(project, files)
    shown = page.text.partition("with what these files bring")[2].partition("Options")[0]
    assert all(name in shown for name in ("Thesis", "Ground", "backs", "Strength", "High"))
    project.refresh_from_db()
    assert not project.scheme.labels

    page.start()
    project.refresh_from_db()
    assert set(project.scheme.labels) == {"Thesis", "Ground"}
    undo_import(Import.objects.get(), wait=True)
    project.refresh_from_db()
    assert not project.scheme.labels


@pytest.mark.parametrize(
    ("box", "left"), [("Major claim", {"one": 1, "two": 1}), ("two", {"one": 1})]
)
def test_an_overlap_is_placed_and_a_type_or_an_essay_left_out(preview, box, left):
    project = make_project("essays")
    overlapping = _essay("two", ("Claim", "keep jobs"), ("MajorClaim", "They keep jobs open"))
    page = preview(project, _essay("one", ("Claim", "keep jobs")) | overlapping)
    assert "two.ann, line" in page.text
    offered = {"Leave out “Claim”", "Leave out “Major claim”", "Leave out this essay"}
    assert set(dict(page.links())) == offered
    page.send({box: True})
    page.start()
    labels = FinalLabel.objects.of(project)
    assert {each.item.key: len(each.answer["spans"]) for each in labels} == left


def test_blocks_that_were_joined_can_be_read_as_essays(preview):
    project = make_project("essays")
    blocks = "".join(f"Boats\tB-Claim\nhelp\tI-Claim\n{n}\tO\n.\tO\n\n" for n in range(80))
    page = preview(project, {"all.conll": blocks})
    assert "Set “In CoNLL, a blank line ends” to “An essay”" in dict(page.links())
    page.start({"In CoNLL, a blank line ends": "essays"})
    assert Item.objects.of(project).count() == 80


def test_a_concept_list_is_previewed_corrected_and_added(preview):
    project = create_project("fresh", "arguments")
    listed = {"c.csv": "Bloque,Idea,Glosa\nValores,Paz,Sin guerra\nValores,Amor,\n"}
    page = preview(project, listed, route="concepts", field="file")
    assert "Choose the column for “Concept”" in dict(page.links())
    page.start()
    page.send({"Bloque": "topic", "Idea": "concept", "Glosa": "description"})
    assert "New concepts 2" in page.text
    assert "Paz Valores Sin guerra" in page.text
    assert not project.concepts.exists()

    page.start()
    project.refresh_from_db()
    assert "New concepts: 2" in page.text
    assert project.has_concept_list
    assert project.concepts.get(topic__name="Valores", name="Paz").description == "Sin guerra"
    assert not Import.objects.exists()


def test_a_brat_projects_settings_are_no_essays_and_a_span_with_a_gap_can_be_left_out(preview):
    project = make_project("essays")
    files = _essay("one", ("Claim", "keep jobs")) | {
        "two.txt": "Boats, I think, help.",
        "two.ann": "T1\tClaim 0 5;16 20\tBoats help\n",
        "visual.conf": "[labels]\nClaim | C\n",
        "tools.conf": "[options]\nTokens tokenizer:whitespace\n",
    }
    page = preview(project, files)
    assert ", I think," in page.text
    assert set(dict(page.links())) == {"Leave out “Claim”", "Leave out this essay"}
    page.send({"two": True})
    page.start()
    assert [each.key for each in Item.objects.of(project)] == ["one"]
