"""The languages on offer: English, and one for each catalogue in ``assets/locales``."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from gettext import GNUTranslations, NullTranslations

from gcn_core.paths import ASSETS

LOCALES_FOLDER = ASSETS / "locales"


@dataclass(frozen=True, eq=False)
class Language:
    #: Its file's name, as in ``?lang=zh``.
    code: str
    catalogue: NullTranslations = field(default_factory=NullTranslations)
    #: The messages of ``assets/js``, which the browser fills in for itself.
    script_messages: Mapping[str, str] = field(default_factory=dict)

    @property
    def script_data(self) -> dict[str, object]:
        """What ``setLanguage`` in ``i18n.js`` takes."""
        return {"code": self.code, "scripted": self.script_messages}


ENGLISH = Language("en")
#: That of whoever this thread is working for.
current_language: ContextVar[Language] = ContextVar("spoken", default=ENGLISH)


@cache
def language_codes() -> tuple[str, ...]:
    return (ENGLISH.code, *sorted(path.stem for path in LOCALES_FOLDER.glob("*.po")))


def match_language(wanted: str | None) -> str | None:
    """The code that serves a browser's or a user's wish, if any does.

    >>> match("zh-Hans-CN"), match("en_GB"), match("tlh"), match(None)
    ('zh', 'en', None, None)
    """
    tag = f"{wanted}-".replace("_", "-").lower()
    return max(
        (code for code in language_codes() if tag.startswith(f"{code.lower()}-")), key=len, default=None
    )


@cache
def native_name(code: str) -> str:
    """What its speakers call it."""
    from babel import Locale

    return Locale.parse(code, "-").display_name or code


@cache
def load_language(code: str) -> Language:
    """The catalogue is compiled here, so that no second file can fall behind it."""
    if code == ENGLISH.code:
        return ENGLISH
    from babel.messages import mofile, pofile

    with (LOCALES_FOLDER / f"{code}.po").open("rb") as file:
        messages = pofile.read_po(file)
    mofile.write_mo(compiled := io.BytesIO(), messages)
    catalogue = GNUTranslations(io.BytesIO(compiled.getvalue()))
    scripted = (str(each.id) for each in messages if any(name.endswith(".js") for name, _ in each.locations))
    return Language(code, catalogue, {each: catalogue.gettext(each) for each in scripted})


@contextmanager
def use_language(code: str) -> Iterator[None]:
    before = current_language.set(load_language(code))
    try:
        yield
    finally:
        current_language.reset(before)
