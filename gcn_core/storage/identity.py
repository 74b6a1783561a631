"""Identify a browser as the owner, who has presented the key, or as a guest with a random cookie.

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
_SECRET_PATTERN = re.compile(r"[0-9a-f]{48}")


def new_secret() -> str:
    """Return 48 random hexadecimal digits, for an owner's key or a guest's cookie."""
    return secrets.token_hex(24)


def owner_key() -> str:
    """Return the secret in the address that the app opens. It stays the same until its file is deleted."""
    return _load_or_create_key(data_folder())


def is_owner_key(text: str) -> bool:
    """Return whether this text, taken from an address, is the owner's key."""
    return _matches_secret(text, owner_key())


def owner_cookie() -> tuple[str, str]:
    """Return the name and value of the cookie that a browser gets in exchange for the owner's key.

    The key cannot be recovered from it. All ports of a host share their cookies, so the name differs for each
    data folder.
    """
    digest = hmac.new(owner_key().encode(), b"cookie", hashlib.sha256).hexdigest()
    return f"gcn_owner_{digest[:8]}", digest[8:]


def is_owner(cookies: Mapping[str, str]) -> bool:
    """Return whether these cookies include the owner's."""
    name, value = owner_cookie()
    return _matches_secret(cookies.get(name, ""), value)


def guest_secret(cookies: Mapping[str, str]) -> str | None:
    """Return the value of the guest cookie, or None if it is missing or malformed."""
    secret = cookies.get(GUEST_COOKIE, "")
    return secret if _SECRET_PATTERN.fullmatch(secret) else None


def guest_id(secret: str) -> str:
    """Return a guest's id in the database. Someone who reads the database cannot make a cookie from it."""
    return "guest-" + hashlib.sha256(secret.encode()).hexdigest()[:32]


def user_of(cookies: Mapping[str, str]) -> str | None:
    """Return `OWNER`, a guest's id, or None for a browser that sends neither cookie."""
    if is_owner(cookies):
        return OWNER
    secret = guest_secret(cookies)
    return None if secret is None else guest_id(secret)


def _matches_secret(given: str, secret: str) -> bool:
    """Compare in constant time. `hmac.compare_digest` accepts only ASCII text."""
    return given.isascii() and hmac.compare_digest(given, secret)


@cache
def _load_or_create_key(folder: Path) -> str:
    """Return the key in this folder. If its file cannot be used, warn and return a temporary key."""
    path = folder / "owner-key"
    try:
        if not path.exists():
            _create_key_file(path)
        key = path.read_text(encoding="ascii", errors="replace").strip()
        if _SECRET_PATTERN.fullmatch(key):
            return key
        cause = "damaged"
    except OSError as error:
        cause = str(error.strerror)
    logging.getLogger(__name__).warning(
        "Cannot use %s (%s). This key lasts until the app stops.", path, cause
    )
    return new_secret()


def _create_key_file(path: Path) -> None:
    """Write a new key. Of two processes that start together, the first to link its file sets it for both."""
    make_private_folder(path.parent)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:  # Only this user can read it.
        draft.write(new_secret())
        draft.flush()
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return
