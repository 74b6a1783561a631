"""Bring every catalogue in assets/locales up to date with the source. Given a language's code, start its own.

    python -m scripts.catalogues [CODE]

A new or changed entry gets the translation of the most similar old one, marked as fuzzy, and is not used
until the mark is taken off. What is left to do is printed.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from babel import Locale
from babel.messages import Catalog, Message, extract, pofile

from gcn_core.paths import APP_ROOT
from gcn_core.state.scenes import TEXT_FIELDS
from gcn_core.text.languages import LOCALES_FOLDER

#: The functions that mark text for translation, and how many of their first arguments are such text.
MARKERS = {"_": 1, "N_": 1, "ngettext": 2, "pgettext": 2}
_HEADER: dict[str, Any] = {
    "project": "GCN Explorer",
    "version": "0",
    "msgid_bugs_address": "none",
    "last_translator": "none",
    "language_team": "none",
}
_EXTRACTOR_OPTIONS = {"silent": "false", "template_string": "true", "parse_template_string": "true"}
#: What Babel asks of an extractor: a line number, a marker, its templates, and comments.
Extracted = Iterator[tuple[int, str, tuple[str, ...], list[str]]]


def _extract_python(file: IO[bytes], *_markers: object, **_options: object) -> Extracted:
    """Yield the marked text of a Python file. Babel's own extractor misses what stands in a raw f-string."""
    calls = [node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        name = getattr(call.func, "id", "")
        arguments = call.args[: MARKERS.get(name, 0)]
        templates = tuple(str(argument.value) for argument in arguments if isinstance(argument, ast.Constant))
        if templates:
            yield call.lineno, name, templates, []


def _extract_deck(file: IO[bytes], *_markers: object, **_options: object) -> Extracted:
    """Yield the text of every scene in a deck file."""
    for scene in json.load(file)["scenes"]:
        for field in TEXT_FIELDS:
            if scene.get(field):
                yield 1, "_", (scene[field],), []


_EXTRACTORS: dict[str, Any] = {
    "gcn_*/**/*.py": _extract_python,
    "pages/*.py": _extract_python,
    "assets/js/*.js": "javascript",
    "assets/templates/*.py.jinja": "jinja2.ext:babel_extract",
    "assets/lectures/*.json": _extract_deck,
}


def extract_messages() -> Catalog:
    """Return every message of the source, with the files that hold it.

    Line numbers are left out, since they would change with each edit.
    """
    messages = Catalog()
    for pattern, extractor in _EXTRACTORS.items():
        for path in sorted(APP_ROOT.glob(pattern)):
            location = (path.relative_to(APP_ROOT).as_posix(), 0)
            found = extract.extract_from_file(extractor, path, options=_EXTRACTOR_OPTIONS)
            for _line, message, _comments, context in found:
                messages.add(message, locations=[location], context=context)
    return messages


def read_catalogue(path: Path) -> Catalog:
    """Read a .po file, and raise an error if it is malformed."""
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def write_catalogue(catalogue: Catalog, path: Path) -> None:
    """Write a .po file, without obsolete entries or line numbers."""
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel takes any percent sign for a format.
    with path.open("wb") as file:
        pofile.write_po(file, catalogue, width=110, ignore_obsolete=True, include_lineno=False)


def find_faults(catalogue: Catalog, source: Catalog) -> Iterator[str]:
    """Yield a line for each entry that is missing, out of date or unused, or that has wrong placeholders."""
    unused = {(entry.id, entry.context): entry for entry in catalogue if entry.id}
    for message in source:
        if not message.id:
            continue
        entry = unused.pop((message.id, message.context), None)
        if entry is None or not all(_plural_forms(entry.string)):
            yield f"untranslated: {message.id!r}"
        elif entry.fuzzy:
            yield f"guessed (translate it, then delete its line '#, fuzzy'): {message.id!r}"
        elif _is_in_script(message) and not _is_in_script(entry):
            # The browser is sent only the entries that the catalogue locates in a script.
            yield f"not sent to the browser: {message.id!r}"
        elif not _has_same_placeholders(entry, message):
            yield f"other placeholders: {message.id!r}"
    for key in [*unused, *catalogue.obsolete]:
        yield f"stale: {key!r}"


def _is_in_script(message: Message) -> bool:
    return any(name.endswith(".js") for name, _line in message.locations)


def _has_same_placeholders(entry: Message, message: Message) -> bool:
    """Return whether each form has the placeholders of an English form, and the last those of the last."""
    english = [_placeholders(form) for form in _plural_forms(message.id)]
    translated = [_placeholders(form) for form in _plural_forms(entry.string)]
    return translated[-1] == english[-1] and all(form in english for form in translated)


def _plural_forms(text: Any) -> list[str]:
    if isinstance(text, list | tuple):
        return list(text)
    return [text]


def _placeholders(text: str) -> set[str]:
    """Return the placeholders with their formats. A brace that stands alone counts too."""
    return set(re.findall(r"\{[^{}]*\}|[{}]", text))


def main(new_codes: list[str]) -> None:
    """Update every catalogue, start one for each new language code, and print what is left to do."""
    source = extract_messages()
    paths = set(LOCALES_FOLDER.glob("*.po"))
    paths.update(LOCALES_FOLDER / f"{code}.po" for code in new_codes)
    for path in sorted(paths):
        if path.exists():
            catalogue = read_catalogue(path)
        else:
            catalogue = Catalog(Locale.parse(path.stem, "-"), header_comment="", fuzzy=False, **_HEADER)
        catalogue.update(source, update_creation_date=False)
        write_catalogue(catalogue, path)
        for fault in find_faults(read_catalogue(path), source):
            print(f"{path.name}: {fault}")


if __name__ == "__main__":
    main(sys.argv[1:])
