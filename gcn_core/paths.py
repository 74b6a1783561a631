"""Where the files that ship with the product are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

#: Holds app.py, pages/ and assets/: the checkout, or the folder that the wheel copies them to.
APP_ROOT = _PACKAGE / "installed" if (_PACKAGE / "installed").is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"
