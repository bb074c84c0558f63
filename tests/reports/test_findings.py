"""Groups, crossings, quotations and the report. The texts are model-written and model-labelled."""

import io
import json
import zipfile

import docx
import lxml.etree
import lxml.html
import openpyxl
import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotate.api.authentication import issue_token
from annotate.corpus.models import Item
from annotate.errors import Refusal
from annotate.labels.merges import merge_concepts
from annotate.labels.models import MachineLabel
from annotate.reports import snapshots
from annotate.reports.document import written
from annotate.reports.findings import quotations, structure
from annotate.reports.findings.stored import findings_in
from annotate.reports.models import Snapshot, WrittenReport
from annotate.scheme.schemes import ComponentType, LinkType, Scheme
from annotate.setup.masking.service import request_masking
from annotate.setup.removal.erasure import erase_item
from tests.axe import assert_accessible
from tests.estimates.scenes import sampled
from tests.factories import ESSAY, make_member, make_project, run_jobs, span
from tests.learning.scenes import add, command
from tests.reports.scenes import twice_labelled

pytestmark = pytest.mark.django_db

# Respondent, region, concepts, mode and text.
ANSWERS = [
    ("r1", "north", ["Justicia", "Igualdad"], "policy", "Tribunales rápidos para cada barrio"),
    ("r1", "north", ["Dignidad"], "value", "Pensiones que alcancen"),
    ("r2", "north", ["Justicia", "Igualdad"], "policy", "Tribunales cercanos, dice Amparo"),
    ("r3", "south", ["Justicia"], "fact", "Faltan tribunales"),
    ("r4", "", ["Dignidad"], "value", "Hospitales limpios"),
]


def survey(answers=ANSWERS):
    project = make_project(several_concepts=True, tasks=["concept", "mode"])
    keys = ("respondent", "region", "concept_set", "mode", "text")
    rows = [dict(zip(keys, each, strict=True)) for each in answers]
    add(project, [row | {"id": f"a{n}", "topic": "Valores"} for n, row in enumerate(rows)])
    return project, make_member(project, "manager")


def test_the_selectors_offer_only_what_has_something_to_show(client):
    project = make_project(tasks=["concept", "open_concept"])
    rows = [
        {"id": f"a{n}", "topic": "Valores", "text": f"Texto {n}", "concept": "Justicia"}
        | {"respondent": f"r{n // 2}", "ticket": f"t{n}", "region": f"zona {n // 2 % 3}"}
        for n in range(24)
    ]
    add(project, rows)
    client.force_login(make_member(project, "manager").person)

    def found(route, path, **query):
        page = client.get(reverse(route, args=[project.slug]), query)
        return lxml.html.fromstring(page.text).xpath(path)

    columns = "//select[@name='by']/option/@value"
    assert found("reports:groups", columns) == found("reports:report", columns) == ["", "region"]
    assert "ticket" in found("reports:groups", columns, by="ticket")
    assert not found("reports:groups", "//select[@name='task']")
    assert "Justicia" in found("reports:quotations", "//optgroup[@label='Valores']/option/text()")


def api_for(client, manager):
    headers = {"Authorization": f"Bearer {issue_token(manager.person, 'script')}"}

    def call(method, route, status=200, **given):
        address = f"/api/v1/projects/{manager.project.slug}/{route}"
        send = getattr(client, method)
        response = send(address, given, content_type="application/json", headers=headers)
        assert response.status_code == status, response.content
        run_jobs()
        return response.getvalue() if response.streaming else response.content and response.json()

    return call


def texts_in(ending, content):
    """Each paragraph or cell."""
    if ending == "html":
        return [text for text in lxml.html.fromstring(content).itertext() if text.strip()]
    if ending == "docx":
        file = docx.Document(io.BytesIO(content))
        cells = [cell for table in file.tables for row in table.rows for cell in row.cells]
        return [each.text for each in (*file.paragraphs, *cells)]
    sheets = openpyxl.load_workbook(io.BytesIO(content))
    cells = [cell for sheet in sheets for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    return [cell.value for cell in cells if cell.value is not None]


@pytest.mark.both_databases
def test_a_job_crosses_and_breaks_down_a_large_project(client, monkeypatch):
    monkeypatch.setitem(snapshots.SMALL, "arguments", 1)
    project, manager = survey()
    call = api_for(client, manager)
    assert call("get", "crossings/")["pairs"] is None
    found = call("get", "crossings/")
    pairs = {(row["of"], *sorted(row["concepts"])): row for row in found["pairs"]}
    within = pairs["answers", "Igualdad", "Justicia"]
    assert (within["both"], within["base"]) == (2, 5)
    assert within["lift"] == pytest.approx(2 / (3 * 2 / 5))
    assert ("answers", "Dignidad", "Justicia") not in pairs
    across = pairs["respondents", "Dignidad", "Justicia"]
    assert (across["both"], across["base"]) == (1, 4)
    assert found["choices"][0]["counts"] == {"policy": 2, "fact": 1}

    call("get", "groups/", 400, by="age")
    assert call("get", "groups/", by="region")["tasks"] is None
    found = call("get", "groups/", by="region")
    rows = [row for row in found["tasks"]["concept"] if row["concept"] == "Justicia"]
    assert [(row["group"], row["counted"], row["base"], row["respondents"]) for row in rows] == [
        ("north", 2, 3, 2),
        ("south", 1, 1, 1),
        ("", 0, 1, 1),
    ]
    assert {row["group"] for row in found["small"]} == {"north", "south", ""}

    call("get", "report/", 202, by="region")
    client.force_login(manager.person, "django.contrib.auth.backends.ModelBackend")
    page = reverse("reports:report", args=[project.slug])
    spanish = {"file": "html", "language": "es"}
    assert client.get(page, spanish).url == f"{page}?language=es"
    assert "Writing the report" in client.get(page).text
    run_jobs()
    ready = lxml.html.fromstring(client.get(page).content).xpath("//a[starts-with(@href, '?w')]")
    with monkeypatch.context() as in_a_request:
        in_a_request.delattr(written, "report_file")
        assert "Resumen" in client.get(page + ready[0].get("href")).getvalue().decode()
        assert "Resumen" in client.get(page, spanish).getvalue().decode()
        assert "south †" in texts_in("docx", call("get", "report/", by="region"))

    quoted = Item.objects.get(project=project, key="a3")
    quotations.star(project.concepts.get(name="Justicia"), quoted)
    call("get", "report/", 202, by="region")
    assert quoted.text in texts_in("docx", call("get", "report/", by="region"))
    erase_item(quoted, by=manager.person)
    assert not (Snapshot.objects.exists() or WrittenReport.objects.exists())


def test_a_text_that_is_erased_while_the_report_is_written_is_not_in_it(monkeypatch):
    project, manager = survey()
    quoted, write = Item.objects.get(project=project, key="a3"), written.report_file
    quotations.star(project.concepts.get(name="Justicia"), quoted)

    def write_then_erase(*given):
        monkeypatch.setattr(written, "report_file", write)
        content = write(*given)
        assert b"Faltan tribunales" in content
        erase_item(quoted, by=manager.person)
        return content

    monkeypatch.setattr(written, "report_file", write_then_erase)
    written.write(project, "html", "", "en")
    assert b"Faltan tribunales" not in bytes(written.finished(project).get().content)


@pytest.mark.parametrize(
    ("name", "sense", "unsupported", "counter"),
    [
        ("x", "conflict", 1, 1),
        ("x", "rephrase", 1, 0),
        ("attacks", "inference", 0, 0),
        ("Refuta", "", 1, 1),
    ],
)
def test_a_links_sense_says_whether_it_supports(name, sense, unsupported, counter):
    types = ComponentType("Claim"), ComponentType("Premise")
    roles = structure.Roles(Scheme(types, links=(LinkType(name, sense=sense),)))
    spans = [{"id": "c", "label": "Claim"}, {"id": "p", "label": "Premise"}]
    link = {"source": "p", "target": "c", "label": name}
    counts = roles.counts_in({"spans": spans, "relations": [link]})
    assert (counts[structure.UNSUPPORTED], counts[structure.COUNTER]) == (unsupported, counter)


def test_typical_quotations_share_words_and_varied_ones_do_not():
    buses = ["night buses late", "more night buses", "cheap night buses", "More night buses!"]
    others = ["night buses dirty", "cycle lanes buses", "tram fares", "tram stops", "ferry"]
    texts = buses + others
    typical, varied = ([texts[n] for n in own] for own in quotations.choose(texts, "en"))
    assert all("night buses" in text for text in typical)
    assert varied[0].startswith("tram")
    assert "night" in varied[-1]
    assert "More night buses!" not in typical + varied
    assert quotations.choose([], "en") == ([], [])
    assert quotations.choose(["…", "the"], "xx") == ([0, 1], [])


@pytest.mark.both_databases
def test_stars_follow_a_merge_and_leave_with_an_erased_or_masked_text(client):
    project, manager = survey()
    call, items = api_for(client, manager), list(Item.objects.of(project).order_by("pk"))
    justice, dignity = (project.concepts.get(name=name) for name in ("Justicia", "Dignidad"))
    for item in items[0], items[2], items[3], items[3]:
        call("post", f"concepts/{justice.pk}/stars/", 204, item=item.pk)
    call("post", f"concepts/{justice.pk}/stars/", 400, item=items[1].pk)

    def quoted():
        page = lxml.html.fromstring(call("get", "report/", file="html"))
        return [each.text for each in page.iter("blockquote")]

    assert quoted() == [items[n].text for n in (0, 2, 3)]
    request_masking(project, "Amparo", by=manager.person)
    erase_item(items[3], by=manager.person)
    merge_concepts(justice, into=dignity, by=manager.person)
    assert quoted() == [items[0].text]
    found = call("get", f"concepts/{dignity.pk}/quotations/")
    assert {each["key"] for each in found["typical"] + found["varied"]} == {"a0", "a1", "a4"}
    call("post", f"concepts/{dignity.pk}/stars/", 400, item=items[2].pk)
    call("delete", f"concepts/{dignity.pk}/stars/{items[0].pk}/", 204)
    assert quoted() == []


@pytest.mark.parametrize("ending", ["docx", "html", "xlsx"])
def test_participants_text_stays_text(ending, tmp_path):
    odd = [
        "=SUM(A1)",
        "<r><t>a & b</t></r>",
        "<script>x</script> {{ 1 }} {0}",
        "mailto:a",
        "a\x0bb",
    ]
    project, _manager = survey([(f"r{n}", t, ["Justicia"], "fact", "x") for n, t in enumerate(odd)])
    justice = project.concepts.get(name="Justicia")
    for item, text in zip(Item.objects.of(project).order_by("pk"), odd, strict=True):
        Item.objects.filter(pk=item.pk).update(text=text)
        quotations.star(justice, item)
    project.concepts.filter(pk=justice.pk).update(name="=<b>\x01'[x]", description="\uffff@SUM(1)")
    project.topics.update(name="'a/b\x02]:*?")
    out = tmp_path / "new" / f"report.{ending}"
    command("report", project.slug, "--out", out, "--by", "region", "--language", "es")
    texts = texts_in(ending, out.read_bytes())
    assert {*odd[:-1], "a b", "=SUM(A1) †", "=<b> '[x]", "Métodos", "Resumen"} <= set(texts)
    if ending == "html":
        page = lxml.html.fromstring(out.read_bytes())
        assert page.xpath("//svg") and not page.xpath("//script | //b | //*[@src or @href]")
    else:
        with zipfile.ZipFile(out) as archive:
            assert any(name.endswith(".png") for name in archive.namelist())
    with pytest.raises(Refusal, match="ends in"):
        command("report", project.slug, "--out", tmp_path / "report.pdf")


def test_essays_structure_by_group_keeps_machine_labels_apart(client):
    project = make_project("essays")
    words = ESSAY.split("\n")[-1].split()
    claim, other, premise = (" ".join(words[n : n + 2]) for n in (0, 2, 4))
    spans = [span(ESSAY, claim, "Claim", "c", "For"), span(ESSAY, other, "Claim", "d", "Against")]
    spans.append(span(ESSAY, premise, "Premise", "p"))

    def essay(key, year, label):
        relations = [{"source": "p", "target": "c", "label": label}]
        return {"id": key, "text": ESSAY, "year": year, "spans": spans, "relations": relations}

    rows = [essay("a", "7", "supports"), essay("b", "7", "attacks"), essay("c", "8", "supports")]
    add(project, [*rows, {"id": "d", "text": ESSAY, "year": "8"}])
    MachineLabel.objects.create(
        run=project.machine_runs.create(),
        item=Item.objects.get(project=project, key="d"),
        task="structure",
        answer={"spans": spans[:1], "relations": []},
        confidence=0.5,
    )
    call = api_for(client, make_member(project, "manager"))
    found = call("get", "groups/", by="year")["structure"]
    means = {(row["by_model"], row["measure"], row["group"]): row["mean"] for row in found}
    wanted = {"components": (3, 3), "unsupported_claims": (1.5, 1), "counter_arguments": (1.5, 1)}
    for measure, (seventh, eighth) in wanted.items():
        assert (means[False, f":{measure}", "7"], means[False, f":{measure}", "8"]) == (
            seventh,
            eighth,
        )
    assert means[True, ":components", "8"] == 1
    assert (True, ":unsupported_claims", "8") not in means
    texts = texts_in("html", call("get", "report/", by="year", file="html"))
    assert "Structure of an essay, by “year” (machine labels)" in texts
    assert findings_in(project, None).methods.runs[0].standing == 1


def test_a_manager_goes_from_estimates_by_group_to_the_report(page_as, transactional_db):
    scene = sampled()
    found = next(row for row in scene.results("--by", "region") if row["group"] == "south")
    page = page_as(make_member(scene.project, "manager"))

    def downloaded(role, name):
        with page.expect_download() as download:
            page.get_by_role(role, name=name).first.click()
        return download.value.path().read_bytes()

    page.goto(reverse("reports:results", args=[scene.project.slug]))
    page.get_by_role("link", name="By group").click()
    page.get_by_label("Break down by").select_option("region")
    page.get_by_role("button", name="Show").click()
    interval = f"{found['low']:.1%} to {found['high']:.1%}"
    expect(page.get_by_role("cell", name=f"{found['share']:.1%} {interval}")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Label").select_option(label=found["concept"])
    page.get_by_role("button", name="Show").click()
    chart = lxml.etree.fromstring(downloaded("link", "Download SVG"))
    bar, error = (chart.xpath(f"//*[@class='{kind}']")[1] for kind in ("bar", "error"))
    low = float(error.get("d")[1:].split()[0]) - float(bar.get("x"))
    assert low / float(bar.get("width")) == pytest.approx(found["low"] / found["share"], abs=0.005)

    page.get_by_role("link", name="What goes together").click()
    expect(page.get_by_role("table", name="Concepts from the same respondent")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Quotations").click()
    words = page.get_by_role("blockquote").first.inner_text()
    page.get_by_role("button", name="Star", exact=True).first.click()
    expect(page.get_by_role("button", name="Unstar")).to_have_count(1)
    assert_accessible(page)

    page.get_by_role("link", name="The report").click()
    assert_accessible(page)
    page.get_by_label("Break down by").select_option("region")
    texts = texts_in("docx", downloaded("button", "Download for Word"))
    assert {words, f"{found['share']:.1%} ({interval})", "What the estimates rest on"} <= set(texts)
    assert pytest.approx(found["low"]) in texts_in("xlsx", downloaded("button", "Workbook"))


def test_the_methods_have_the_projects_own_figures(tmp_path):
    project, _manager, ana, _ben = twice_labelled()
    scores = {"test": {"items": 40, "top1": 0.625}, "dev": {"items": 9, "top1": 0.9}}
    project.model_versions.create(
        task="concept", number=3, recipe="default", is_current=True, labels=77, scores=scores
    )
    agreement = json.loads(command("agreement", project.slug, "--json"))["concept"]

    def rows(slug):
        command("report", slug, "--out", tmp_path / "report.html")
        page = lxml.html.fromstring((tmp_path / "report.html").read_bytes())
        return [[cell.text for cell in row] for row in page.iter("tr")]

    found = rows(project.slug)
    assert [str(ana.person), "7"] in found
    (kappa,) = (row[-1] for row in found if "Cohen’s kappa" in row)
    assert kappa.startswith(f"{agreement['cohen_kappa']:.2f}")
    (model,) = (row for row in found if "77" in row)
    assert model[-3:] == ["Test", "40", "62.5%"]
    assert rows(make_project().slug)[0] == ["Label", "Definition"]
