"""Essays that are one file each: plain text, Markdown and Word."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from annotate.exchange import limits
from annotate.exchange.context import Context
from annotate.exchange.essays import Draft
from annotate.exchange.offsets import stored_text
from annotate.exchange.paragraphs import looks_like_title
from annotate.exchange.report import FaultError
from annotate.exchange.sources import Source, check_office_file
from annotate.exchange.values import storable, tidy, within
from annotate.exchange.wording import _

_FRONT_MATTER = re.compile(r"---\n((?:\w[\w-]*:.*\n|(?:[ \t]|- ).*\n|\n){1,100}?)(?:---|\.\.\.)\n")
_TITLE_FIELD = re.compile(r"^(?:title|t[ií]tulo): *(.+)$", re.MULTILINE | re.IGNORECASE)
_FENCED = re.compile(r"```\w*\n(.*)\n```\s*", re.DOTALL)
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved-away text, formatting, and the second copy that Word keeps of a text box.
_WORD_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt"}
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html)[\s>]", re.IGNORECASE)


def from_text(text: str) -> Draft:
    text = within(stored_text(text).rstrip("\x00\x1a"), limits.ESSAY_CHARACTERS, _("the text"))
    if text.startswith("{\\rtf") or _WEB_PAGE.match(text):
        raise FaultError(_("this is RTF or a web page, not plain text: save it as text or DOCX"))
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] + "\n"
    return Draft(unicodedata.normalize("NFC", text))


def from_markdown(text: str) -> Draft:
    """The words as a reader of the rendered page sees them."""
    from markdown_it import MarkdownIt

    text = within(stored_text(text), 2 * limits.ESSAY_CHARACTERS, _("the text"))
    text = re.sub(r"(?m)^(#{1,6})\xa0", r"\1 ", storable(text.rstrip("\x00\x1a"), _("the text")))
    title = ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if named := _TITLE_FIELD.search(front[1]):
            title = named[1].strip().strip("\"'")
    tokens = MarkdownIt("commonmark").parse(text)
    blocks: list[tuple[str, bool]] = []
    for index, token in enumerate(tokens):
        if token.type == "inline":
            words = "".join(map(_markdown_words, token.children or ()))
            blocks.append((words, tokens[index - 1].type == "heading_open"))
        elif token.type in ("fence", "code_block"):
            blocks.append((token.content, False))
        elif token.type == "html_block":
            blocks.append((re.sub(r"<[^<>]*>", "", token.content), False))
    if title and not (blocks and blocks[0][1] and tidy(blocks[0][0]) == tidy(title)):
        blocks.insert(0, (title, True))
    return _from_blocks(blocks)


def _markdown_words(token: Any) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return "\n"
    if token.type == "html_inline":
        # "<like this>" is more often a writer's brackets than a tag.
        known = re.match(r"</?(a|b|i|u|em|strong|span|su[bp]|br|img)\b|<!--", token.content)
        return token.content if not known else "\n" if known[1] == "br" else ""
    return token.content if token.type in ("text", "code_inline") else ""


def from_word(source: Source, context: Context) -> Draft:
    import docx

    data = source.read()
    check_office_file(source.name, data, 4 * limits.DOCUMENT_BYTES)
    try:
        document = docx.Document(io.BytesIO(data))
        headings = {
            style.style_id
            for style in document.styles
            if (style.name or "").lower().startswith(("title", "heading", "título"))
        }
        body = document.element.body
        blocks = [
            ("".join(_word_text(paragraph)), paragraph.style in headings)
            for paragraph in _word_paragraphs(body)
        ]
    except Exception:  # python-docx and lxml raise a dozen kinds for a damaged file.
        raise FaultError(_("the file is damaged, or is not a Word document")) from None
    if any(next(body.iter(_WORD + tag), None) is not None for tag in ("ins", "del")):
        context.report.note(_("Tracked changes were read as accepted."))
    if any(
        next(body.iter(f"{_WORD}{tag}noteReference"), None) is not None for tag in ("foot", "end")
    ):
        context.report.note(_("Footnotes and endnotes were left out."))
    return _from_blocks(blocks)


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _word_paragraphs(element: Any) -> Iterator[Any]:
    for child in element:
        if child.tag == _WORD + "p":
            yield child
        if _tag(child) not in _WORD_UNSEEN:
            yield from _word_paragraphs(child)


def _word_text(element: Any) -> Iterator[str]:
    for child in element:
        tag = _tag(child)
        if tag == "t":
            yield child.text or ""
        elif tag in _WORD_CHARACTERS:
            yield _WORD_CHARACTERS[tag]
        elif tag != "p" and tag not in _WORD_UNSEEN:
            yield from _word_text(child)


def _from_blocks(blocks: Sequence[tuple[str, bool]]) -> Draft:
    """An essay from its blocks of text, each with whether it is styled as a heading."""
    filled = [(text, heading) for words, heading in blocks if (text := tidy(words))]
    if len(filled) < 2:
        return Draft("".join(text for text, _heading in filled))
    first, heading = filled[0]
    titled = heading or ("\n" not in first and looks_like_title(first))
    text = "\n\n".join(words for words, _heading in filled) + "\n"
    return Draft(text, title=" ".join(first.split()) if titled else "")
