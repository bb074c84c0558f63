"""Words, sentences and paragraphs as offsets. Every recipe and measure splits text this way."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import regex

from modelling.languages import OTHER_SENTENCE_MARKS

Offsets = tuple[int, int]

# Accents and vowel signs stay with their letter, so that no span ends inside a character.
# Chinese and Japanese have no spaces to go by, so each of their characters is a word.
_LETTER = r"[[\p{L}\p{N}\p{M}_]--[\p{Han}\p{Hiragana}\ufe0f]]"
_WORD = regex.compile(
    rf"{_LETTER}+(?:(?:['’-]|(?<=\d)[.,．](?=\d)){_LETTER}+)*|[^\s\x1c-\x1f][\ufe0f\u200d]*",
    regex.VERSION1,
)
_STOPS = ".!?…" + OTHER_SENTENCE_MARKS
_QUOTES = "\"'”’»)」』）】》"
_SENTENCE_MARKS = frozenset(_STOPS)
_CLOSERS = frozenset(_STOPS + _QUOTES)
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "dra", "sr", "sra", "prof", "vs", "ej", "ee"})
# As in "p < .05". After a word or a bracket, the digit is a footnote or opens a sentence.
_BARE_DECIMAL = re.compile(rf"(?<![\w%\]{_STOPS}{_QUOTES}])\.\d")
_FIRST_LINE = re.compile(r"\s*+(.{0,249}[^\s.,;:。۔।，،])([^\S\n]*\n\s*+)(\S)")
_TO_BLANK_LINE = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_TO_CLOSED_LINE = re.compile(rf"""\S.*?(?:[{_STOPS}:][{_QUOTES}]*(?=[^\S\n]*\n)|\Z)""", re.DOTALL)


def find_title(text: str) -> str:
    """A first line with no full stop, if a blank line or its shortness sets it off."""
    if not (match := _FIRST_LINE.match(text)) or match[3].islower():
        return ""
    short = 2 * len(match[1]) < max(map(len, text.splitlines()))
    return match[1] if short or match[2].count("\n") > 1 else ""


def split_paragraphs(text: str, title: str) -> tuple[Offsets, ...]:
    """Blank lines divide what follows the title; with none, each line that ends a sentence does."""
    start = len(text) - len(text.lstrip().removeprefix(title))
    found = list(_TO_BLANK_LINE.finditer(text, start))
    if len(found) == 1:
        found = list(_TO_CLOSED_LINE.finditer(text, start))
    return tuple((match.start(), match.start() + len(match[0].rstrip())) for match in found)


def split_words(text: str, start: int, end: int) -> list[Offsets]:
    """Words and punctuation marks."""
    return [match.span() for match in _WORD.finditer(text, start, end)]


def split_sentences(text: str, words: Sequence[Offsets]) -> list[range]:
    """The indexes of each sentence's words, closing punctuation included."""
    sentences = []
    first = 0
    closing, mark = False, ""
    for index, (start, end) in enumerate(words):
        word = text[start:end]
        if closing and not (word in _CLOSERS and start == words[index - 1][1]):
            runs_on = word[0].islower() and mark not in OTHER_SENTENCE_MARKS
            if not runs_on and word not in ",;:，、；،؛":
                sentences.append(range(first, index))
                first = index
            closing = False
        if word in _SENTENCE_MARKS:
            mark = word
            previous = text[slice(*words[index - 1])] if index else ""
            initial = len(previous) == 1 and previous.isalpha()
            shortens = initial or previous.lower() in _ABBREVIATIONS
            closing = word != "." or not (shortens or _BARE_DECIMAL.match(text, start))
    if first < len(words):
        sentences.append(range(first, len(words)))
    return sentences


def words_within(words: Sequence[Offsets], start: int, end: int) -> range:
    """The indexes of the words that the offsets touch."""
    return range(
        bisect_right(words, start, key=lambda word: word[1]),
        bisect_left(words, end, key=lambda word: word[0]),
    )
