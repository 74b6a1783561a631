"""The static site, with only the first scene of each deck and no prepared neighbours for the worksheet."""

from dataclasses import replace
from functools import cache

import pytest

from gcn_core.export import worksheets
from gcn_core.state.lectures import load_lecture
from scripts.site import build
from scripts.site.layout import WORDS


def _first_scene(name):
    deck = load_lecture(name)
    return replace(deck, scenes=deck.scenes[:1])


def built_site(tmp_path_factory):
    """Return the site's folder, which lies two levels below a folder of its own. It is built only once."""
    return _build(tmp_path_factory.getbasetemp().resolve() / "host" / "some" / "path")


@cache
def _build(site):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "load_lecture", _first_scene)
        patch.setattr(worksheets, "_MAX_WORK", 0)
        for code in WORDS:
            build.build_language(site, code)
    return site
