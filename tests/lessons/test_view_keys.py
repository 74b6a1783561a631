"""Users share a cached view whenever the settings of its own page agree."""

from gcn_core.lessons.catalogue import PAGE_SETTINGS, Settings, build_view, cached_view, view_needs
from gcn_core.lessons.common.context import ViewContext
from tests.support.views import GRAPH_VIEWS


def matrices_view(**settings):
    return cached_view("matrices", ViewContext.of(Settings(graph="four-node", **settings)))


def test_another_pages_setting_does_not_make_a_new_view():
    assert matrices_view(depth=7) is matrices_view()
    assert matrices_view(norm="row") is not matrices_view()


def test_a_view_needs_only_the_settings_of_its_own_page():
    for page, view in GRAPH_VIEWS:
        if view_needs(page, Settings(view=view)).training is None and page != "home":
            own_settings = PAGE_SETTINGS[page](graph="worked", view=view)
            assert build_view(page, ViewContext.of(own_settings)).answer, (page, view)
