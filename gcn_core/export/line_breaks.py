"""Where the lines of a text break, for files in which no browser lays it out."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from gcn_core.text.notation import width_in_ems
from gcn_core.text.prose import Span, merge_spans

#: What no line break parts: a word or a Chinese character, with the punctuation that clings to it.
_WORD = re.compile(r"[（“]?(?:[\u2e80-\uffef]|[^ \u2e80-\uffef]+)[，。、；：？！）”]* *| +")
#: Stands for a formula while the words are found.
_FORMULA = "\N{OBJECT REPLACEMENT CHARACTER}"

#: A word, in as many spans as it has styles and formulas.
Word = list[Span]


def wrap_lines(text: str, ems_per_line: float) -> list[str]:
    """Return the lines of a plain text in a font like Arial, each no wider than so many times its size.

    >>> wrap_lines("one two three", ems_per_line=4)
    ['one two', 'three']
    """
    lines = []
    for paragraph in text.splitlines():
        for spans in wrap_spans([Span(paragraph)], ems_per_line, lambda span: width_in_ems(span.text)):
            lines.append("".join(span.text for span in spans))
    return lines


def wrap_spans(spans: Iterable[Span], max_width: float, measure: Callable[[Span], float]) -> Iterator[Word]:
    """Yield the spans of each line. ``measure`` gives a span's width, in the same unit as ``max_width``."""
    line: Word = []
    used = 0.0
    for word in split_words(tuple(spans)):
        visible_width = sum(map(measure, _without_last_space(word)))
        # A word that is longer than a line begins a new one, and is broken wherever that ends.
        pieces = _characters(word) if visible_width > max_width else [word]
        needed = visible_width
        for number, piece in enumerate(pieces):
            if number:
                needed = sum(map(measure, _without_last_space(piece)))
            if used and needed and used + needed > max_width:
                yield _without_last_space(list(merge_spans(line)))
                line, used = [], 0.0
            line += piece
            used += sum(map(measure, piece))
    yield _without_last_space(list(merge_spans(line)))


@lru_cache(maxsize=1024)
def split_words(spans: tuple[Span, ...]) -> list[Word]:
    """Return each word with the spaces after it. A formula stays with the punctuation round it."""
    characters = [character for [character] in _characters(spans)]
    text = "".join(_FORMULA if span.is_formula else span.text for span in characters)
    return [list(merge_spans(characters[match.start() : match.end()])) for match in _WORD.finditer(text)]


def _characters(spans: Iterable[Span]) -> list[Word]:
    """Return each character and each formula as a word of its own."""
    words = []
    for span in spans:
        if span.is_formula:
            words.append([span])
        else:
            words += [[Span(character, span.style)] for character in span.text]
    return words


def _without_last_space(word: Word) -> Word:
    if not word or word[-1].is_formula:
        return word
    *others, last = word
    return [*others, replace(last, text=last.text.rstrip(" "))]
