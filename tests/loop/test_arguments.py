import json

from playwright.sync_api import expect

from annotate.corpus.draws import lottery_of
from tests.workbench.desk import move_on

CONCEPTS = ["Salud", "Seguridad", "Educación", "Vivienda", "Trabajo", "Democracia"]
# Each names one concept and is about another, so likeness to the names gets it wrong.
MISLEADING = "Falta seguridad de encontrar camas y médicos en el hospital de {}"
# In the random order that the queue of a new project has.
TO_LABEL = sorted(["Arica", "Talca", "Osorno", "Castro"], key=lottery_of)
LABELLED = [
    *(("dev", "Salud", MISLEADING.format(town)) for town in ("Lota", "Ancud", "Vicuña")),
    ("dev", "Educación", "Educación pública para todos"),
    ("train", "Seguridad", "Más policías contra los robos en el barrio"),
    ("train", "Educación", "Escuelas con buenos profesores"),
    ("train", "Vivienda", "Casas dignas para las familias"),
]


def test_a_fixed_concept_changes_the_suggestion_for_another(site, manager, new_page, tmp_path):
    concepts, arguments = tmp_path / "concepts.csv", tmp_path / "arguments.csv"
    concepts.write_text("concept\n" + "\n".join(CONCEPTS), encoding="utf-8")
    rows = [(town, "train", "", MISLEADING.format(town)) for town in sorted(TO_LABEL)]
    rows += [(f"known-{number}", *row) for number, row in enumerate(LABELLED)]
    lines = ["id,split,concept,text", *map(",".join, rows)]
    arguments.write_text("\n".join(lines), encoding="utf-8")

    manager.create_project("Consulta", "Short arguments", "es")
    manager.upload_concepts(concepts)
    manager.import_files(arguments)
    predicted = map(json.loads, site.run("predict", "consulta", arguments).stdout.splitlines())
    assert next(r["concept"] for r in predicted if r["id"] == TO_LABEL[-1]) == "Seguridad"

    page = new_page()
    manager.invite(page)
    page.goto(f"{site.url}/projects/consulta/work/label/")
    suggested = page.locator("[data-task=concept] .choices .choice b")

    def fix():
        expect(page.locator("answer-editor")).to_be_focused()
        expect(page.locator(".source")).to_contain_text("likeness to the concepts' names")
        expect(suggested.first).to_have_text("Seguridad")
        move_on(page, *"salud", "Enter")

    fix()
    fix()
    manager.retrain()
    page.reload()
    fix()  # The item in hand keeps the suggestion that it was opened with.

    expect(page.locator(".argument-text")).to_contain_text(TO_LABEL[-1])
    expect(page.locator(".source")).to_contain_text("trained on final labels")
    expect(suggested.first).to_have_text("Salud")

    exported = manager.export()
    assert [exported[town]["concept"] for town in TO_LABEL] == ["Salud", "Salud", "Salud", None]
    assert len(exported) == len(rows)
