"""Figures as files. The libraries that render them load only here."""

import asyncio
import io
import json
import re
from collections.abc import Awaitable, Callable, Generator, Sequence
from contextlib import AsyncExitStack
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.export.templates import bundle_scripts, render_template
from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict
from gcn_core.figures.network import MAX_DRAWN_EDGES, class_colours
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.runtime.scheduler import worker_slot
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _

_SECONDS_A_FIGURE = 60
#: Kaleido prints with margins of 0.1 inch, which push a wide figure's bottom edge off the page. On a page
#: this large they come to nothing, and it is scaled down afterwards.
_PRINTED_PIXELS = 14_400
_HAN = re.compile("[\u4e00-\u9fff]")
_SAMPLE = {"format": "png", "width": 200, "height": 200}


def render(figure: PlotlyDict, kind: str, width: int) -> bytes:
    """For a page that waits."""
    with worker_slot():
        [file] = render_all([(figure, kind, width)])
    return file


def render_all(orders: Sequence[tuple[PlotlyDict, str, float]]) -> Generator[bytes, None, None]:
    """Each figure as pdf, svg or png of so many pixels, through Kaleido and a browser that is installed."""
    import kaleido
    from choreographer.errors import ChromeNotFoundError

    def wait(work: Awaitable[Any]) -> Any:
        return loop.run(asyncio.wait_for(work, _SECONDS_A_FIGURE))

    async def start() -> Any:
        # Left to itself Kaleido would fetch MathJax from the internet.
        return await opened.enter_async_context(kaleido.Kaleido(mathjax=False, timeout=_SECONDS_A_FIGURE))

    if not orders:
        return
    try:
        with asyncio.Runner() as loop:
            opened = AsyncExitStack()
            renderer = wait(start())
            try:
                if _HAN.search(json.dumps([figure for figure, *_rest in orders], ensure_ascii=False)):
                    _need_chinese_font(lambda figure: wait(renderer.calc_fig(figure, _SAMPLE)))
                for figure, kind, width in orders:
                    size = {key: figure["layout"][key] for key in ("width", "height")}
                    scale = _PRINTED_PIXELS / max(size.values()) if kind == "pdf" else width / size["width"]
                    made = wait(renderer.calc_fig(figure, size | {"format": kind, "scale": scale}))
                    yield _scaled_pdf(made, width) if kind == "pdf" else made
            finally:
                wait(opened.aclose())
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
    except Exception as error:  # Kaleido and its browser have many kinds, some with pages of advice
        said = next(iter(map(str, error.args)), "").strip()
        cause = shorten(re.split(r"\n|\. ", said)[0], 120)
        raise ExplorerError(
            _(
                "The browser that renders figures failed ({cause}).",
                cause=cause.rstrip(".") or type(error).__name__,
            )
        ) from error


def _need_chinese_font(paint: Callable[[PlotlyDict], bytes]) -> None:
    """Without one, two different characters come out as the same empty box."""
    if len({paint({"data": [], "layout": {"title": {"text": character}}}) for character in "汉字"}) == 1:
        raise ExplorerError(
            _(
                "The figures have Chinese text, but the machine that runs GCN Explorer has no Chinese font. "
                "Install Noto Sans CJK SC (fonts-noto-cjk on Debian and Ubuntu)."
            )
        )


def _scaled_pdf(pdf: bytes, pixels: float) -> bytes:
    from pypdf import PdfWriter

    writer, buffer = PdfWriter(clone_from=io.BytesIO(pdf)), io.BytesIO()
    writer.pages[0].scale_by(0.75 * pixels / writer.pages[0].mediabox.width)
    writer.pages[0].compress_content_streams()
    writer.write(buffer)
    return buffer.getvalue()


def encode_gif(pictures: Sequence[bytes], seconds: Sequence[float]) -> bytes:
    from PIL import Image

    first, *rest = (Image.open(io.BytesIO(picture)).convert("RGB") for picture in pictures)
    buffer = io.BytesIO()
    first.save(
        buffer, "GIF", save_all=True, append_images=rest, duration=[round(1000 * s) for s in seconds], loop=0
    )
    return buffer.getvalue()


def figure_page(figure: PlotlyDict, timing: list[PlotlyDict], frame: int) -> str:
    """With Plotly inside it, and the app's own player for the frames."""
    return render_template(
        "figure.html",
        scripts=bundle_scripts("player"),
        figure=figure | {"layout": figure["layout"] | {"meta": {"frames": timing}}},
        frame=frame,
    )


def network_page(graph: Graph, placement: Placement) -> str:
    """pyvis's page, without the style sheets that it would fetch."""
    from pyvis.network import Network

    page = Network("95vh", directed=graph.directed, cdn_resources="in_line", font_color=theme.INK)
    # No titles: one that holds "href" makes pyvis treat them all as HTML. And add_edge is quadratic.
    colours, shown = class_colours(graph, placement.nodes), graph.subgraph(placement.nodes)
    for i, (name, (x, y)) in enumerate(zip(shown.ids, placement.points.tolist(), strict=True)):
        page.nodes.append(
            {"id": i, "label": name, "x": x, "y": y, "color": colours[i], "shape": "dot", "size": 16}
        )
    for sender, receiver, _weight in list(zip(*shown.edge_list(), strict=True))[: 5 * MAX_DRAWN_EDGES]:
        page.edges.append(
            {"from": int(sender), "to": int(receiver), "arrows": "to" if graph.directed else ""}
        )
    page.set_options(
        json.dumps({"physics": {"enabled": False}, "edges": {"smooth": False, "color": theme.EDGE}})
    )
    return re.sub(
        r'<(link|script)\s[^>]*(href|src)="(https?:|\.\./)[^>]*>(</script>)?', "", page.generate_html()
    )
