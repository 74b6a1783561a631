"""The models that ``--model FILE.py:NAME`` has named. This is the only way by which code enters the app.

Links, decks and the library hold a model's id, which is looked up here and never imported. A file is run when
its model is first used, so this module does not import torch.
"""

import hashlib
import threading
from itertools import count
from pathlib import Path

from gcn_core.errors import ExplorerError
from gcn_core.learning.setup import MAX_MODEL_NAME_LENGTH, USER_MODEL_PREFIX
from gcn_core.learning.user_models.source_files import read_sources
from gcn_core.learning.user_setup import UserCode
from gcn_core.text.translation import _

_VERSION_LENGTH = 12
#: This much of a name leaves room for a number after it.
_MAX_STEM_LENGTH = MAX_MODEL_NAME_LENGTH - 4


class ModelFile:
    """A class or function in a file, which follows the file as it is edited.

    Parameters
    ----------
    argument
        ``FILE.py:NAME``. The file's path may have colons of its own, as on Windows.

    Attributes
    ----------
    name
        What the model is called in the app. It is ``NAME``, with a number if another file has that too.
    """

    def __init__(self, argument: str) -> None:
        self.path, self.attribute = split_model_argument(argument)
        if not self.path.is_file():
            raise ExplorerError(_("There is no file {file}.", file=self.path))
        self.path = self.path.resolve()
        self.name = self.attribute[:_MAX_STEM_LENGTH]
        self._code: UserCode | None = None
        self._lock = threading.Lock()
        self.refresh()

    def refresh(self) -> None:
        """Read the files again, without running them."""
        sources = read_sources(self.path)
        digest = hashlib.sha256(self.attribute.encode())
        for source in sources.values():
            digest.update(hashlib.sha256(source).digest())
        # One assignment keeps the two together for other threads.
        self._latest = (sources, digest.hexdigest()[:_VERSION_LENGTH])

    @property
    def version(self) -> str:
        """A hash of the file and of the siblings that it imports, as `refresh` last found them."""
        return self._latest[1]

    def code(self) -> UserCode:
        """Return the model, after running its file if this version has not been run yet."""
        from gcn_core.learning.user_models.importing import import_code

        with self._lock:
            sources, version = self._latest
            if self._code is None or self._code.version != version:
                self._code = import_code(self.path, self.attribute, sources, self.name, version)
            return self._code

    def forget_import_error(self) -> None:
        """Have a file that has failed run again, because the cause may lie outside it."""
        with self._lock:
            if self._code is not None and self._code.import_error is not None:
                self._code = None


#: The models of this server by id, in the order of the command line.
MODEL_FILES: dict[str, ModelFile] = {}


def split_model_argument(argument: str) -> tuple[Path, str]:
    r"""Return the path and the name in ``FILE.py:NAME``.

    >>> path, name = split_model_argument(r"C:\models\net.py:Net")
    >>> str(path), name
    ('C:\\models\\net.py', 'Net')
    """
    file, _colon, name = argument.rpartition(":")
    if not (file.lower().endswith(".py") and name.isidentifier()):
        raise ExplorerError(
            _(
                "Give your own model as FILE.py:NAME, such as model.py:Net, and not as “{given}”.",
                given=argument,
            )
        )
    return Path(file).expanduser(), name


def add_model_file(argument: str) -> None:
    """Offer the model that ``FILE.py:NAME`` names in the app."""
    file = ModelFile(argument)
    if any((other.path, other.attribute) == (file.path, file.attribute) for other in MODEL_FILES.values()):
        return
    stem = file.name
    numbers = count(2)
    while USER_MODEL_PREFIX + file.name in MODEL_FILES:
        file.name = f"{stem}_{next(numbers)}"
    MODEL_FILES[USER_MODEL_PREFIX + file.name] = file


def refresh_model_files() -> None:
    """Notice any edits to the files."""
    for file in MODEL_FILES.values():
        file.refresh()


def code_of(model: str) -> UserCode:
    """Return the model with this id. If this server has none, the result has only its name."""
    if model in MODEL_FILES:
        return MODEL_FILES[model].code()
    return UserCode(model.removeprefix(USER_MODEL_PREFIX))


def current_version(model: str | None) -> str:
    """Return the version of the user's model with this id, or an empty string if this server has none."""
    return MODEL_FILES[model].version if model in MODEL_FILES else ""
