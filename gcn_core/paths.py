"""The locations of the files that ship with the product."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_WHEEL_COPY = _PACKAGE / "installed"

#: This folder holds app.py, pages/ and assets/. It is the checkout, or the folder that the wheel copies
#: them to.
APP_ROOT = _WHEEL_COPY if _WHEEL_COPY.is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"
