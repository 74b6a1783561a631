"""Who a browser is: the owner, who has shown the key, or a guest with a random cookie.

The network address plays no part, because behind a proxy every visitor is local.
"""

import hashlib
import hmac
import logging
import os
import re
import secrets
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from gcn_core.storage.location import data_folder, make_private_folder

OWNER = "owner"
GUEST_COOKIE = "gcn_guest"
_SECRET = re.compile(r"[0-9a-f]{48}")


def new_secret() -> str:
    return secrets.token_hex(24)


def owner_key() -> str:
    """The secret in the address that the app opens. It stays the same until its file is deleted."""
    return _key_in(data_folder())


def is_owner_key(text: str) -> bool:
    return _matches(text, owner_key())


def owner_cookie() -> tuple[str, str]:
    """The name and value of the cookie that the key is traded for. The key cannot be recovered from it.

    All ports of a host share their cookies, so each data folder has a name of its own for this one.
    """
    digest = hmac.new(owner_key().encode(), b"cookie", hashlib.sha256).hexdigest()
    return f"gcn_owner_{digest[:8]}", digest[8:]


def is_owner(cookies: Mapping[str, str]) -> bool:
    name, value = owner_cookie()
    return _matches(cookies.get(name, ""), value)


def guest_secret(cookies: Mapping[str, str]) -> str | None:
    secret = cookies.get(GUEST_COOKIE, "")
    return secret if _SECRET.fullmatch(secret) else None


def guest_id(secret: str) -> str:
    """The guest's name in the database. Someone who reads the database cannot make a cookie from it."""
    return "guest-" + hashlib.sha256(secret.encode()).hexdigest()[:32]


def user_of(cookies: Mapping[str, str]) -> str | None:
    """`OWNER`, a guest's id, or None for a browser that sends neither cookie."""
    if is_owner(cookies):
        return OWNER
    secret = guest_secret(cookies)
    return None if secret is None else guest_id(secret)


def _matches(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)


@cache
def _key_in(folder: Path) -> str:
    path = folder / "owner-key"
    try:
        if not path.exists():
            _create_key_file(path)
        key = path.read_text(encoding="ascii", errors="replace").strip()
        if _SECRET.fullmatch(key):
            return key
        cause = "damaged"
    except OSError as error:
        cause = str(error.strerror)
    logging.getLogger(__name__).warning(
        "Cannot use %s (%s). This key lasts until the app stops.", path, cause
    )
    return new_secret()


def _create_key_file(path: Path) -> None:
    """Of two processes that start together, the first to link its file sets the key for both."""
    make_private_folder(path.parent)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:  # only this user can read it
        draft.write(new_secret())
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
