"""Building a view without a page, as an export does."""

from math import comb

from gcn_core.export.staging import build_scene_view
from gcn_core.export.tasks import ExportProgress
from gcn_core.lessons.catalogue import PAGES, Settings
from gcn_core.state.scenes import Scene

#: The Graph page's forms, the timed race, and old ids that only choose some figures of another view.
_NOT_SWEPT = {"load", "save", "race", "product", "powers"}


def _graph_views():
    for page, spec in PAGES.items():
        for name in [*spec.views, *sorted(spec.moved_views)]:
            if page != "experiments" and name not in _NOT_SWEPT:
                yield page, name


#: The page and the id of every view that shows the current graph.
GRAPH_VIEWS = list(_graph_views())


def view_of(scene):
    """Return the scene's view and its context. One that cannot be built is a failure here, and not a note."""
    steps = build_scene_view(scene, ExportProgress(0))
    notices = []
    try:
        while True:
            progress = next(steps)
            if progress.notice:
                notices.append(progress.notice)
    except StopIteration as end:
        built, context = end.value

    n_pairs = comb(context.graph.n_nodes, 2)
    is_links = (scene.page, scene.settings.view) == ("train", "links")
    has_no_edges_to_hide = is_links and not 4 <= context.graph.n_edges <= n_pairs - 2
    assert len(notices) == bool(context.note) + has_no_edges_to_hide, notices
    return built, context


def view(page, own=None, **settings):
    """Return a view of the user's own graph, or else of the karate club. A training takes three steps."""
    graph = "karate" if own is None else "own"
    chosen = Settings(graph=graph, steps=3).with_changes(settings)
    built, _context = view_of(Scene(page, chosen, own))
    return built


def words(built):
    """Return the formula and all the sentences of a view as one text."""
    return " ".join([built.formula, *built.sentences])
