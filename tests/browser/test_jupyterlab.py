"""Views in a real JupyterLab. The ``visit`` fixture fails on any script error or outside request."""

import pytest
from playwright.sync_api import expect

import gcn_core as gcn
from gcn_core.export.display.plotly_copy import notebook_copy
from gcn_core.export.templates import packed_plotly, plotly_source
from gcn_core.figures import theme
from tests.support.jupyter import JupyterLab

TEN_VIEWS = [
    'import gcn_core as gcn\ngcn.view("matrices", "four-node", norm="row")',
    'gcn.view("depth", "karate", norm="row")',
    'gcn.view("home")',
    'gcn.view("graph")',
    'gcn.view("message-passing")',
    'gcn.view("model")',
    'gcn.view("limits", view="apart")',
    'gcn.view("train", "karate", steps=10)',
    'gcn.view("experiments")',
    'gcn.view("matrices", view="filters")',
]
OBJECTS = [
    'graph = gcn.load_graph("cora")\ngraph',
    "gcn.build_operator(graph)",
    "gcn.train(graph, steps=5)[0]",
]
ODD_NAMES = ["$x$", "<b>b</b>", "</script>", "<!--"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with JupyterLab(tmp_path_factory.mktemp("lab")) as running:
        yield running


class Notebook:
    """A notebook that is open in a fresh browser."""

    def __init__(self, visit, lab, name):
        self.lab = lab
        self.name = name
        self.user = visit(lab.address_of(name), at=lab, viewport={"width": 1400, "height": 900})
        self.page = self.user.page
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def _evaluate(self, script):
        return self.page.evaluate(f"async () => {{ const panel = jupyterapp.shell.currentWidget; {script} }}")

    def command(self, name, cell=None):
        if cell is not None:
            self._evaluate(f"panel.content.activeCellIndex = {cell}; panel.content.deselectAll()")
        self._evaluate(f"await jupyterapp.commands.execute('{name}')")

    def restart_kernel(self):
        self._evaluate("await panel.sessionContext.restartKernel()")

    def choose_theme(self, name):
        self._evaluate(f"await jupyterapp.commands.execute('apputils:change-theme', {{theme: '{name}'}})")

    def output(self, cell):
        """Scroll to a cell's view, and return it once all its figures are drawn."""
        self._evaluate(f"await panel.content.scrollToItem({cell}, 'start')")
        view = self.page.locator(f".jp-Cell[data-windowed-list-index='{cell}'] .gcn-notebook")
        expect(view).to_be_visible()
        for figure in view.locator("figure").all():
            figure.scroll_into_view_if_needed()
            expect(figure.locator(".gcn-plot .trace, .gcn-plot .hm").first).to_be_attached()
        expect(view.locator(".gcn-waiting")).to_have_count(0)
        return view

    def cells_with_plotly(self):
        """Save the notebook, and return the cells that hold a copy of Plotly."""
        self._evaluate("await panel.context.save()")
        outputs = self.lab.read_outputs(self.name)
        return [cell for cell, output in enumerate(outputs) if packed_plotly()[:200] in output]


def run_notebook(visit, lab, name, sources):
    lab.write_notebook(name, sources)
    notebook = Notebook(visit, lab, name)
    notebook.command("notebook:run-all-cells")
    return notebook


def hover_text(page, point):
    point.scroll_into_view_if_needed()
    point.hover(force=True)  # Plotly takes the pointer on a layer above its points.
    return page.locator(".hovertext").first


def test_ten_views_draw_from_one_copy_of_plotly(visit, lab):
    notebook = run_notebook(visit, lab, "ten.ipynb", TEN_VIEWS + OBJECTS)
    for cell in range(len(TEN_VIEWS + OBJECTS)):
        notebook.output(cell)
    assert notebook.cells_with_plotly() == [0]
    assert (lab.folder / "ten.ipynb").stat().st_size < len(plotly_source())


def test_a_view_has_hover_an_animation_and_both_themes(visit, lab):
    notebook = run_notebook(visit, lab, "play.ipynb", TEN_VIEWS[:2])
    matrices = notebook.output(0)
    expect(matrices).to_contain_text("Every row sums to 1.")
    assert matrices.locator(".gcn-formula").evaluate("image => image.naturalWidth") > 0
    expect(hover_text(notebook.page, matrices.locator("[data-name='a-hat'] .hm image"))).to_be_visible()

    depth = notebook.output(1)
    frame_name = depth.locator("output")
    expect(frame_name).to_have_text("Layer 2")
    points = "plot => JSON.stringify(plot.data.map((trace) => trace.x))"
    points_before = depth.locator(".gcn-plot").evaluate(points)
    depth.get_by_role("slider").fill("62")
    expect(frame_name).to_have_text("Layer 62")
    depth.get_by_role("button", name="Play").click()
    expect(frame_name).to_have_text("Layer 64")
    notebook.user.waits_for(lambda: depth.locator(".gcn-plot").evaluate(points) != points_before)

    def paper():
        return depth.locator(".gcn-plot").evaluate("plot => plot.layout.paper_bgcolor")

    assert paper() == theme.PAPER
    notebook.choose_theme("JupyterLab Dark")
    notebook.user.waits_for(lambda: paper() == theme.DARK[theme.PAPER])
    expect(frame_name).to_have_text("Layer 64")
    notebook.choose_theme("JupyterLab Light")
    notebook.user.waits_for(lambda: paper() == theme.PAPER)


def test_views_outlive_the_output_that_held_plotly(visit, lab):
    name = "again.ipynb"
    sources = [
        f"import gcn_core as gcn\ngcn.view({page!r})" for page in ("matrices", "home", "model", "limits")
    ]
    notebook = run_notebook(visit, lab, name, sources)
    notebook.command("notebook:run-cell", cell=0)
    notebook.output(0)
    assert notebook.cells_with_plotly() == [0]

    notebook.command("notebook:delete-cell", cell=0)
    notebook.command("notebook:run-cell", cell=1)
    notebook.output(1)
    assert notebook.cells_with_plotly() == [1]

    notebook.command("notebook:clear-cell-output", cell=1)
    assert notebook.cells_with_plotly() == []
    reopened = Notebook(visit, lab, name)
    reopened.output(0)
    reopened.output(2)

    reopened.restart_kernel()
    reopened.command("notebook:run-all-cells")
    reopened.output(1)
    assert reopened.cells_with_plotly() == [0]


def test_a_users_text_stays_text_and_a_cell_saves_a_pdf(visit, lab):
    source = f"""import dataclasses, itertools, gcn_core as gcn
graph = gcn.Graph.from_edges(itertools.pairwise({ODD_NAMES!r}))
shown = gcn.view("graph", dataclasses.replace(graph, name="$a$ <i>and</i> $b$"))
shown.save("odd.pdf")
shown"""
    view = run_notebook(visit, lab, "odd.ipynb", [source]).output(0)
    expect(view.locator(".gcn-title")).to_contain_text("? · $a$ <i>and</i> $b$")
    assert set(ODD_NAMES) <= set(view.locator("[data-name='network'] svg text").all_text_contents())
    expect(view.locator("mjx-container, b, i")).to_have_count(0)
    assert (lab.folder / "odd.pdf").read_bytes().startswith(b"%PDF")


def test_a_saved_page_draws_without_jupyter(visit, lab, tmp_path):
    gcn.view("depth", layer=5).save(tmp_path / "depth.html")
    page = visit((tmp_path / "depth.html").as_uri(), at=lab).page
    expect(page.locator(".gcn-plot .trace").first).to_be_attached()
    expect(page.locator("output")).to_have_text("Layer 5")


def test_without_jupyterlab_an_output_waits_for_a_later_one_that_has_plotly(visit, lab, tmp_path):
    """Such is a notebook that nbconvert has turned into a page."""
    notebook_copy.cache_clear()
    with_plotly, without = (gcn.view("home")._repr_html_() for _output in range(2))
    (tmp_path / "page.html").write_text(f"<meta charset=utf-8>{without}{with_plotly}", encoding="utf-8")
    page = visit((tmp_path / "page.html").as_uri(), at=lab).page
    expect(page.locator(".gcn-plot.js-plotly-plot")).to_have_count(2)
