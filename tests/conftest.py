import os
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test, settings

from tests.support.browsers import find_browser

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

FOUND = find_browser()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the browser tests, which share a server and a browser.

    Property tests, and those that go over whole pages, are not traced for coverage, which slows them most.
    """
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.xdist_group("browser"))
        is_whole = item.path.parent.name in ("browser", "ui") or item.name.startswith("test_every_view_of")
        if is_whole or item.path.name == "test_pseudo_language.py" or is_hypothesis_test(item.obj):
            item.add_marker(pytest.mark.no_cover)


@pytest.fixture(scope="session", autouse=True)
def _nothing_downloaded(tmp_path_factory):
    """The user's own cache, library and data folder play no part."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GCN_EXPLORER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("GCN_EXPLORER_DATA", raising=False)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A data folder that no other test shares. It does not exist yet."""
    folder = tmp_path / "home"
    monkeypatch.setenv("GCN_EXPLORER_HOME", str(folder))
    return folder


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs other people's files in ../shared, which are not part of the project")
    return SHARED


@pytest.fixture(scope="session")
def browser_path():
    path = FOUND
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome was found")
    os.environ.setdefault("BROWSER_PATH", path)
    return path
