"""Figures are drawn while an export goes on computing, and the browser never outlives the export."""

import io
import threading
from contextlib import contextmanager

import pytest
from PIL import Image

from gcn_core.errors import ExplorerError
from gcn_core.export import render_queue
from gcn_core.export.browser import RenderOrder
from gcn_core.export.decks import export_deck
from gcn_core.export.render_queue import RenderQueue
from gcn_core.export.tasks import iter_progress, run_export
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from tests.support.server import PATIENCE

FORMULAS = Deck("", tuple(Scene(TEXT_PAGE, text=f"$x^{power}$") for power in range(3)))


class FakeBrowser:
    """Draws each order as a blank picture of its width."""

    def __init__(self):
        self.has_drawn = threading.Event()
        self.is_open = False

    @contextmanager
    def open(self):
        self.is_open = True
        try:
            yield lambda orders: map(self.draw, orders)
        finally:
            self.is_open = False

    def draw(self, order):
        file = io.BytesIO()
        Image.new("RGB", (int(order.width), 1)).save(file, "PNG")
        self.has_drawn.set()
        return file.getvalue()


@pytest.fixture
def fake_browser(monkeypatch):
    browser = FakeBrowser()
    monkeypatch.setattr(render_queue, "open_renderer", browser.open)
    return browser


def test_files_come_in_the_order_of_their_orders(fake_browser):
    with RenderQueue() as queue:
        for widths in ([], [3, 1], [], [2]):
            queue.add([RenderOrder({}, "png", width) for width in widths])
        assert [Image.open(io.BytesIO(queue.take())).width for _ in range(3)] == [3, 1, 2]
    assert not fake_browser.is_open


def test_the_first_slide_is_drawn_before_the_next_is_computed_and_cancelling_ends_it(fake_browser):
    task = export_deck(FORMULAS, "pptx")
    next(progress for progress in task if progress.status == "Computing scene 2 of 3")
    assert fake_browser.has_drawn.wait(PATIENCE) and fake_browser.is_open
    task.close()
    assert not fake_browser.is_open


def test_the_progress_counts_the_figures_and_never_goes_back(fake_browser):
    steps = list(iter_progress(export_deck(FORMULAS, "pptx")))
    assert steps[-2].status == "Drawing figure 3 of 3"
    shares = [step.share for step in steps]
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_missing_browser_ends_the_export_with_its_sentence(monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))
    with pytest.raises(ExplorerError, match="Chrome, Chromium or Edge"):
        run_export(export_deck(FORMULAS, "pptx"))
