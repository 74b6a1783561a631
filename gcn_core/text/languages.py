"""The available languages: English, and one for each catalogue in ``assets/locales``."""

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
    """A language with its translations."""

    #: The name of the catalogue's file, which is also the value in ``?lang=zh``.
    code: str
    catalogue: NullTranslations = field(default_factory=NullTranslations)
    #: The translations of the messages in ``assets/js``, whose placeholders the browser fills in.
    script_messages: Mapping[str, str] = field(default_factory=dict)

    @property
    def script_data(self) -> dict[str, object]:
        """The argument for ``setLanguage`` in ``i18n.js``."""
        return {"code": self.code, "messages": self.script_messages}


ENGLISH = Language("en")
#: The language of the user for whom this thread is working. Only `use_language` sets it.
current_language: ContextVar[Language] = ContextVar("current_language", default=ENGLISH)


@cache
def language_codes() -> tuple[str, ...]:
    """Return the codes of all available languages, with English first."""
    translated = sorted(path.stem for path in LOCALES_FOLDER.glob("*.po"))
    return (ENGLISH.code, *translated)


def match_language(wanted: str | None) -> str | None:
    """Return the code of the available language that best fits a language tag, or None if none fits.

    >>> match_language("zh-Hans-CN"), match_language("en_GB"), match_language("tlh"), match_language(None)
    ('zh', 'en', None, None)
    """
    if wanted is None:
        return None
    # With a hyphen after both, a code matches only whole parts of the tag.
    tag = wanted.replace("_", "-").lower() + "-"
    matching = [code for code in language_codes() if tag.startswith(f"{code.lower()}-")]
    return max(matching, key=len, default=None)


@cache
def native_name(code: str) -> str:
    """Return the name that a language's own speakers use for it."""
    from babel import Locale

    return Locale.parse(code, sep="-").display_name or code


@cache
def load_language(code: str) -> Language:
    """Load a language from its ``.po`` file.

    The catalogue is compiled in memory, so there is no ``.mo`` file that could become out of date.
    """
    if code == ENGLISH.code:
        return ENGLISH
    from babel.messages import mofile, pofile

    with (LOCALES_FOLDER / f"{code}.po").open("rb") as file:
        messages = pofile.read_po(file)
    compiled = io.BytesIO()
    mofile.write_mo(compiled, messages)
    compiled.seek(0)
    catalogue = GNUTranslations(compiled)

    script_messages = {}
    for message in messages:
        if any(filename.endswith(".js") for filename, _line in message.locations):
            english = str(message.id)
            script_messages[english] = catalogue.gettext(english)
    return Language(code, catalogue, script_messages)


@contextmanager
def use_language(code: str) -> Iterator[None]:
    """Translate into this language within the block, and in any job that is created there."""
    reset_token = current_language.set(load_language(code))
    try:
        yield
    finally:
        current_language.reset(reset_token)
