"""Figures as images and as web pages. The libraries that render them are loaded only here."""

import io
import json
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from gcn_core.errors import ExplorerError
from gcn_core.export.browser import Renderer, RenderOrder, start_renderer
from gcn_core.export.templates import bundle_scripts, render_template
from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict
from gcn_core.figures.classes import class_colours
from gcn_core.figures.network import MAX_DRAWN_EDGES
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.runtime.scheduler import worker_slot
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _

if TYPE_CHECKING:
    from PIL.Image import Image

_CHINESE_CHARACTER = re.compile("[\u4e00-\u9fff]")
_FONT_SAMPLE_SIZE = 200
_WHITE = 255
#: Pillow's quickest way to a palette merges all levels from this one up.
_TOP_RANGE = 240
#: The tags with which pyvis's page would fetch scripts and style sheets.
_EXTERNAL_RESOURCE = re.compile(r'<(link|script)\s[^>]*(href|src)="(https?:|\.\./)[^>]*>(</script>)?')


def render(figure: PlotlyDict, kind: str, width: int) -> bytes:
    """Render one figure for a caller that waits, once the scheduler has a worker free."""
    with worker_slot():
        [file] = render_all([RenderOrder(figure, kind, width)])
    return file


def render_all(orders: Sequence[RenderOrder]) -> Generator[bytes, None, None]:
    """Yield each figure's file, from one start of the browser."""
    if not orders:
        return
    with open_renderer() as render_orders:
        yield from render_orders(orders)


@contextmanager
def open_renderer() -> Iterator[Callable[[Sequence[RenderOrder]], Iterator[bytes]]]:
    """Provide a function that renders figures in an installed browser.

    Any failure is raised as an `ExplorerError` of a sentence or two.
    """
    from choreographer.errors import ChromeNotFoundError

    try:
        with start_renderer() as renderer:
            yield partial(_render_orders, renderer)
    except ChromeNotFoundError:
        raise ExplorerError(
            _(
                "This needs Chrome, Chromium or Edge on the machine that runs GCN Explorer, and none was "
                "found. Install one or set BROWSER_PATH, or take PNG or SVG from a figure's Export menu, "
                "which need nothing."
            )
        ) from None
    except TimeoutError:
        raise ExplorerError(_("The browser that renders figures did not answer.")) from None
    except ExplorerError:
        raise
    except Exception as error:  # The browser and its driver raise many kinds, some with pages of advice.
        cause = _first_sentence(error) or type(error).__name__
        raise ExplorerError(_("The browser that renders figures failed ({cause}).", cause=cause)) from error


def _render_orders(renderer: Renderer, orders: Sequence[RenderOrder]) -> Iterator[bytes]:
    figures = [figure for figure, _kind, _width in orders]
    if _CHINESE_CHARACTER.search(json.dumps(figures, ensure_ascii=False)):
        _require_chinese_font(renderer)
    yield from renderer.draw_all(orders)


def _first_sentence(error: Exception) -> str:
    """Return the start of an error's message, without its full stop."""
    message = str(error.args[0]).strip() if error.args else ""
    sentence = re.split(r"\n|\. ", message)[0]
    return shorten(sentence, 120).rstrip(".")


def _require_chinese_font(renderer: Renderer) -> None:
    """Raise an error if two different Chinese characters come out alike, as the same empty box."""
    size = {"width": _FONT_SAMPLE_SIZE, "height": _FONT_SAMPLE_SIZE}
    samples = [{"data": [], "layout": {"title": {"text": character}} | size} for character in "汉字"]
    first, second = renderer.draw_all([RenderOrder(sample, "png", _FONT_SAMPLE_SIZE) for sample in samples])
    if first == second:
        raise ExplorerError(
            _(
                "The figures have Chinese text, but the machine that runs GCN Explorer has no Chinese font. "
                "Install Noto Sans CJK SC (fonts-noto-cjk on Debian and Ubuntu)."
            )
        )


def image_figure(url: str, text: str, width: float, height: float) -> PlotlyDict:
    """Return an empty, transparent figure of one image. Its text tells the renderer which font it needs."""
    layout = {
        "width": max(10, round(width)),
        "height": max(10, round(height)),
        "images": [{"source": url, "x": 0, "y": 1, "sizex": 1, "sizey": 1, "name": text}],
        "xaxis": {"visible": False},
        "yaxis": {"visible": False},
        "paper_bgcolor": theme.TRANSPARENT,
        "plot_bgcolor": theme.TRANSPARENT,
        "margin": dict.fromkeys("lrtb", 0),
    }
    return {"data": [], "layout": layout}


def encode_gif(pictures: Sequence[bytes], seconds: Sequence[float]) -> bytes:
    """Return a GIF that shows each of these PNGs for so many seconds, and then starts again."""
    first, *rest = map(_with_palette, pictures)
    milliseconds = [round(1000 * duration) for duration in seconds]
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)
    return buffer.getvalue()


def _with_palette(png: bytes) -> "Image":
    """Return a PNG in 256 colours.

    The quickest method would merge white with the pale grey of an empty cell. So all levels but white are
    lowered out of its range first, and raised again in the palette.
    """
    from PIL.Image import Quantize
    from PIL.Image import open as open_image

    factor = (_TOP_RANGE - 1) / (_WHITE - 1)
    lowered = [round(factor * level) for level in range(_WHITE)] + [_WHITE]
    image = open_image(io.BytesIO(png)).convert("RGB").point(3 * lowered)
    image = image.quantize(method=Quantize.FASTOCTREE)
    image.putpalette([min(_WHITE, round(level / factor)) for level in image.getpalette() or []])
    return image


def figure_page(figure: PlotlyDict, timing: list[PlotlyDict], frame: int) -> str:
    """Return a web page that has Plotly inside it, and the app's own player, which opens on this frame.

    ``timing`` has each frame's duration and caption, as `FigureBuilder.add_frame` records them.
    """
    layout = figure["layout"] | {"meta": {"frames": timing}}
    return render_template(
        "figure.html", scripts=bundle_scripts("player"), figure=figure | {"layout": layout}, frame=frame
    )


def network_page(graph: Graph, placement: Placement) -> str:
    """Return pyvis's web page of the graph, without the style sheets that it would fetch."""
    from pyvis.network import Network

    page = Network("95vh", directed=graph.directed, cdn_resources="in_line", font_color=theme.INK)
    drawn = graph.subgraph(placement.nodes)
    colours = class_colours(graph, placement.nodes)
    # The nodes get no titles, since one that holds "href" makes pyvis treat them all as HTML.
    for i, (name, (x, y)) in enumerate(zip(drawn.ids, placement.points.tolist(), strict=True)):
        page.nodes.append(
            {"id": i, "label": name, "x": x, "y": y, "color": colours[i], "shape": "dot", "size": 16}
        )
    # The edges are appended directly, since add_edge takes quadratic time.
    senders, receivers, _weights = drawn.edge_list()
    arrows = "to" if graph.directed else ""
    for sender, receiver in islice(zip(senders, receivers, strict=True), 5 * MAX_DRAWN_EDGES):
        page.edges.append({"from": int(sender), "to": int(receiver), "arrows": arrows})
    options = {"physics": {"enabled": False}, "edges": {"smooth": False, "color": theme.EDGE}}
    page.set_options(json.dumps(options))
    return _EXTERNAL_RESOURCE.sub("", page.generate_html())
