"""What was released stays. ``saved/surface-1.json`` is ``surface()`` as it was at the first release."""

import inspect
import json
from dataclasses import fields

import pytest

import gcn_core
from gcn_core.cli.arguments import make_parser
from gcn_core.files.readers.options import Options
from gcn_core.learning.setup import Setup
from gcn_core.lessons.catalogue import PAGES, Settings, view_name
from gcn_core.state.links import read_link
from gcn_ui.server import routes
from gcn_ui.shell import PAGE_TITLES
from tests.support.server import ROOT

RELEASED = json.loads((ROOT / "tests" / "saved" / "surface-1.json").read_bytes())


def surface():
    """One line a fact, so that an addition is a new line and a break is a missing one."""
    for name, value in [*((n, getattr(gcn_core, n)) for n in gcn_core.__all__), ("Setup", Setup)]:
        members = {f"{name}.{key}": each for key, each in vars(value).items() if not key.startswith("_")}
        for label, each in {name: value, **members}.items():
            yield f"python {label}"
            each = getattr(each, "__func__", each)
            if inspect.isfunction(each) or hasattr(each, "__dataclass_fields__"):
                for place, p in enumerate(inspect.signature(each).parameters.values()):
                    where = place if p.kind is p.POSITIONAL_OR_KEYWORD else p.kind.name
                    default = "" if p.default is p.empty else f"={p.default!r}"
                    yield f"python {label}({where}: {p.name}{default})"
    for command, parser in make_parser()._subparsers._group_actions[0].choices.items():
        for action in parser._actions:
            for flag in action.option_strings or [action.dest]:
                yield f"command {command} {flag} default={action.default!r} nargs={action.nargs}"
                yield from (f"command {command} {flag} {choice}" for choice in action.choices or ())
    yield from (f"option {field.name}" for field in fields(Options))
    yield from (
        f"route {path}" for path in [*(each.path for each in routes()), *(f"/{page}" for page in PAGE_TITLES)]
    )
    yield from (f"setting {key}={value!r}" for key, value in Settings().model_dump().items())


def test_every_released_name_flag_route_and_default_is_still_there():
    assert RELEASED["facts"] and sorted(set(RELEASED["facts"]) - set(surface())) == []


@pytest.mark.parametrize("page", RELEASED["views"])
def test_every_released_view_opens_from_its_link(page):
    for view in RELEASED["views"][page]:
        scene, problems = read_link(page, {"view": view})
        successor = PAGES[page].moved_views.get(view, {"view": view})["view"]
        assert not problems and view_name(page, scene.settings) == successor
        assert scene.settings.graph == "karate", "only a bare address opens on an example"
    assert view_name(page, Settings()) == RELEASED["views"][page][0] and page in PAGES
