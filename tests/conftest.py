import os
import sys
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test, settings

from tests.support.browsers import find_browser
from tests.support.programs import skip_or_fail_in_ci
from tests.support.sizes import ALL_EXAMPLES, QUICK_EXAMPLES

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

BROWSER_PATH = find_browser()

_SEEDED = {"derandomize": True, "deadline": None, "database": None}
settings.register_profile("all", max_examples=ALL_EXAMPLES, **_SEEDED)
settings.register_profile("quick", max_examples=QUICK_EXAMPLES, **_SEEDED)
settings.load_profile("all")

#: Tracing for coverage slows these most. Other tests cover the same lines.
_UNTRACED_FOLDERS = ("browser", "ui")
_UNTRACED_FILES = ("test_every_view.py", "test_pseudo_language.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Add the marks that follow from where a test is."""
    for item in items:
        folder = item.path.parent.name
        if folder == "browser":
            # One worker takes all of these, since they share a server and a browser.
            item.add_marker(pytest.mark.xdist_group("browser"))
            if not item.get_closest_marker("journey"):
                item.add_marker(pytest.mark.slow)
        if folder in _UNTRACED_FOLDERS or item.path.name in _UNTRACED_FILES or is_hypothesis_test(item.obj):
            item.add_marker(pytest.mark.no_cover)


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment(tmp_path_factory):
    """The user's own cache, library and data folder play no part."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GCN_EXPLORER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("GCN_EXPLORER_DATA", raising=False)
        patch.setenv("GCN_EXPLORER_PROGRESS", "0")  # What is printed must not depend on the machine's speed.
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A data folder that no other test shares. It does not exist yet."""
    folder = tmp_path / "home"
    monkeypatch.setenv("GCN_EXPLORER_HOME", str(folder))
    return folder


@pytest.fixture
def quick_tsne(monkeypatch):
    """Two columns of the embedding stand in for t-SNE, which takes most of the time of a sweep."""
    monkeypatch.setattr("gcn_core.lessons.train.embedding.tsne", lambda h: (h[:, [0, -1]], False))


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs other people's files in ../shared, which are not part of the project")
    return SHARED


@pytest.fixture(scope="session")
def browser_path():
    if BROWSER_PATH is None:
        skip_or_fail_in_ci("no Chromium or Chrome was found")
    os.environ.setdefault("BROWSER_PATH", BROWSER_PATH)
    return BROWSER_PATH


@pytest.fixture
def model_files(monkeypatch):
    """The models of ``--model``. Those that a test adds are gone after it, with their folders."""
    from gcn_core.learning.user_models.model_files import MODEL_FILES

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield MODEL_FILES
    MODEL_FILES.clear()
