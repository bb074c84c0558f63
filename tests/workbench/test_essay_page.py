import pytest
from playwright.sync_api import expect

from annotate.labels.models import Annotation, Assignment
from tests.browsers import in_both_browsers
from tests.factories import make_item, make_member, make_project
from tests.workbench.desk import (
    CLAIM,
    MAJOR,
    PREMISE,
    essay_worker,
    marks,
    move_on,
    open_desk,
    press,
    stored,
    stored_spans,
)

pytestmark = pytest.mark.django_db(transaction=True)

SUGGESTED = [(MAJOR, "MajorClaim"), (CLAIM, "Claim"), (PREMISE, "Premise")]
LAST = "In conclusion, every street deserves its trees"
# The place on screen just inside the first or last character of some words of the essay.
POINT = """([words, isEnd]) => {
  const walker = document.createTreeWalker(document.querySelector(".essay-text"), 4);
  while (walker.nextNode() && !walker.currentNode.data.includes(words));
  const range = new Range(), node = walker.currentNode, start = node.data.indexOf(words);
  range.setStart(node, start);
  range.setEnd(node, start + words.length);
  const box = [...range.getClientRects()].at(isEnd ? -1 : 0);
  return [isEnd ? box.right - 1 : box.left + 1, box.top + box.height / 2];
}"""


def drag(page, first, last):
    page.mouse.move(*page.evaluate(POINT, [first, False]))
    page.mouse.down()
    page.mouse.move(*page.evaluate(POINT, [last, True]), steps=3)
    page.mouse.up()


@pytest.fixture
def page(page_as):
    member = essay_worker()
    return open_desk(page_as(member), member)


def test_a_right_essay_takes_one_key(page):
    expect(page.locator(".outline")).to_contain_text("Suggested by rules")
    move_on(page, "Enter")
    assert stored_spans() == SUGGESTED
    assert Annotation.objects.get().accepted_suggestion is True


def test_retyping_takes_one_key_and_so_does_moving_an_edge_by_a_word(page):
    press(page, "2")
    assert marks(page)[0] == (MAJOR, "Claim")
    for key, text in [
        ("ArrowLeft", "that cities should plant more trees"),
        ("ArrowRight", MAJOR),
        (",", "cities should plant more"),
        (".", MAJOR),
        ("Shift+ArrowLeft", "cities should plant more"),
        ("Control+Shift+ArrowRight", MAJOR),
        ("Control+ArrowLeft", "I believe that cities should plant more trees"),
    ]:
        press(page, key)
        assert marks(page)[0] == (text, "Claim"), key

    press(page, "c", ".")
    expect(page.locator(".editor-says")).to_contain_text("no room")
    move_on(page, "=", ".", "Enter")
    assert stored_spans()[1] == (CLAIM + ".", "Claim")
    assert Annotation.objects.get().accepted_suggestion is False


@in_both_browsers
def test_keys_accept_delete_and_add_spans_and_every_step_undoes(page):
    def states():
        return page.locator("mark").evaluate_all("all => all.map(mark => mark.dataset.state)")

    assert states() == ["suggested", "suggested", "doubtful"]
    press(page, "Space")
    assert states() == ["confirmed", "suggested", "doubtful"]
    press(page, "Shift+ArrowDown", "Delete", "ArrowDown", "1", "Alt+ArrowRight")
    edited = [*SUGGESTED[:2], ("every street deserves its trees", "MajorClaim")]
    assert marks(page) == edited

    press(page, *["Control+z"] * 4)
    assert (marks(page), states()[0]) == (SUGGESTED, "suggested")
    move_on(page, "Control+Shift+z", *["Control+y"] * 3, "Enter")
    assert stored_spans() == edited
    assert stored("structure")[0]["relations"] == []


def test_a_percentage_is_said_only_where_the_projects_labels_back_it(page):
    says = page.locator(".editor-says")
    press(page, "ArrowDown")
    expect(says).to_contain_text("%")

    held = Assignment.objects.get()
    del held.shown["structure"]["calibrated"]  # As 0.1.0 stored it.
    held.save()
    page.reload()
    expect(page.locator("answer-editor")).to_be_focused()
    press(page, "ArrowDown")
    expect(says).to_contain_text("suggested")
    expect(says).not_to_contain_text("%")


def test_the_outline_follows_stances_and_links_and_points_out_loose_ends(page):
    outline = page.locator(".outline-tree")
    expect(outline.locator("ul ul ul")).to_contain_text(PREMISE)
    press(page, "e", "3")
    expect(outline).to_contain_text("not linked")
    press(page, "Shift+D", "-", "c", "-")
    expect(outline).not_to_contain_text("Loose ends")
    expect(outline.locator("ul ul ul ul")).to_contain_text("attacks")
    # The other way round would close a circle, so the old link gives way.
    press(page, "d", "Shift+E")
    expect(outline.locator("[data-id]", has_text="not linked")).to_contain_text(LAST)
    move_on(page, "Control+z", "d", "+", "ArrowUp", "Enter", "Enter")

    answer = stored("structure")[0]
    assert [span["stance"] for span in answer["spans"]] == [None, "Against", None, None]
    assert answer["relations"] == [
        {"source": "T3", "target": "T1", "label": "supports"},
        {"source": "T4", "target": "T3", "label": "attacks"},
    ]


def test_one_key_swaps_a_premise_with_its_claim_and_the_other_premises_follow(page):
    press(page, "4")
    expect(page.locator(".editor-says")).to_contain_text("Only a linked premise")
    move_on(page, "c", "-", "e", "Shift+C", "d", "4", "Enter")

    answer = stored("structure")[0]
    assert [(span["label"], span["stance"]) for span in answer["spans"][1:]] == [
        ("Premise", None),
        ("Claim", "Against"),
        ("Premise", None),
    ]
    assert [(r["source"], r["target"]) for r in answer["relations"]] == [("T2", "T3"), ("T4", "T3")]


def test_a_span_splits_at_its_first_clause_and_joins_again(page):
    press(page, "e", "3", "/")
    assert [text for text, _ in marks(page)[3:]] == LAST.split(", ")
    press(page, "e", "&")
    assert marks(page)[3:] == [(LAST, "Premise")]


@in_both_browsers
def test_an_essay_is_corrected_by_mouse_alone(page):
    def click(name):
        page.locator(".toolbar").get_by_role("button", name=name).click()

    drag(page, "very str", "deser")
    assert marks(page)[3] == ("every street deserves", "Premise")
    page.locator(".grip[data-edge=end]").scroll_into_view_if_needed()
    grip = page.locator(".grip[data-edge=end]").bounding_box()
    page.mouse.move(grip["x"] + 2, grip["y"] + grip["height"] / 2)
    page.mouse.down()
    page.mouse.move(*page.evaluate(POINT, ["its tr", True]), steps=4)
    page.mouse.up()
    click("Undo")
    assert marks(page)[3] == ("every street deserves", "Premise")
    click("Redo")
    click("Link")
    page.locator("mark", has_text=CLAIM).click()
    click("Switch side")
    page.locator(".outline button", has_text=MAJOR).click()
    click("Start earlier")
    click("2 Claim")
    page.get_by_role("button", name="Submit").click()

    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert stored_spans() == [
        (f"that {MAJOR}", "Claim"),
        *SUGGESTED[1:],
        ("every street deserves its trees", "Premise"),
    ]
    assert {"source": "T4", "target": "T2", "label": "attacks"} in stored("structure")[0][
        "relations"
    ]


@in_both_browsers
def test_a_selection_is_stored_exactly_over_emoji_double_spaces_and_line_breaks(page_as):
    project = make_project("essays")
    text = "Título 🌳\n\nWe 👩‍👩‍👧 love 𝒳 trees  and  shade. "
    text += "One line\r\nand the next. Unbelievable <b>."
    ends = [text.index("We"), text.index("\r"), text.index("and the"), len(text)]
    make_item(project, text, paragraphs=[ends[:2], ends[2:]])
    member = make_member(project)
    page = open_desk(page_as(member), member)
    expect(page.locator("[data-item-note]")).to_contain_text("not computed yet")

    drag(page, "rees", "shad")
    drag(page, "One", "the next")
    page.keyboard.down("Alt")
    drag(page, "believ", "believ")
    page.keyboard.up("Alt")
    drag(page, "We", "👩‍👩‍👧")
    move_on(page, "Enter")

    selected = ["We 👩‍👩‍👧", "trees  and  shade", "One line\r\nand the next", "believ"]
    assert [words for words, _ in stored_spans()] == selected


def test_a_long_essay_keeps_letters_around_the_focus(page_as):
    project = make_project("essays")
    make_item(project, "Title\n" + " ".join(f"Sentence number {n}." for n in range(60)))
    member = make_member(project)
    page = open_desk(page_as(member), member)
    press(page, "ArrowUp", "3")
    assert marks(page) == [("Sentence number 59", "Premise")]
    assert page.locator(".tag[data-letter]").count() == 26
    assert page.locator("mark .tag").get_attribute("data-letter")


def test_a_project_without_stances_or_relations_offers_neither(page_as):
    member = essay_worker(asks_stances=False, asks_relations=False)
    page = open_desk(page_as(member), member)
    for absent in ("Link", "Switch side", "Loose ends", "supports"):
        expect(page.locator("answer-editor")).not_to_contain_text(absent)
    move_on(page, "Shift+C", "Enter")
    assert stored_spans() == SUGGESTED
