"""Figures as files. The libraries that render them load only here."""

import asyncio
import io
import json
import re
from collections.abc import Sequence

from gcn_core.errors import ExplorerError
from gcn_core.figures import theme
from gcn_core.figures.network import MAX_LINES, class_colours
from gcn_core.figures.sheet import Spec
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement

_SECONDS_A_FIGURE = 60


def render(figures: Sequence[Spec], kind: str, width: int) -> list[bytes]:
    """As pdf, svg or png of this many pixels, through Kaleido and a browser that is already installed."""
    import kaleido
    from choreographer.errors import ChromeNotFoundError

    async def all_of_them() -> list[bytes]:
        files = []
        # Left to itself Kaleido would fetch MathJax from the internet.
        async with kaleido.Kaleido(mathjax=False, timeout=_SECONDS_A_FIGURE) as renderer:
            for figure in figures:
                size = {key: figure["layout"][key] for key in ("width", "height")}
                files.append(
                    await renderer.calc_fig(figure, size | {"format": kind, "scale": width / size["width"]})
                )
        return files

    try:
        return asyncio.run(asyncio.wait_for(all_of_them(), _SECONDS_A_FIGURE + 5 * len(figures)))
    except ChromeNotFoundError:
        raise ExplorerError(
            "This needs Chrome, Chromium or Edge on the machine that runs GCN Explorer, and none was found. "
            "Install one or set BROWSER_PATH, or take PNG or SVG from a figure's Export menu, "
            "which need nothing."
        ) from None
    except (TimeoutError, RuntimeError, OSError) as error:
        raise ExplorerError(
            f"The browser that renders figures failed: {error or 'it did not answer'}"
        ) from error


def gif(pictures: Sequence[bytes], seconds: Sequence[float]) -> bytes:
    from PIL import Image

    first, *rest = (Image.open(io.BytesIO(picture)).convert("RGB") for picture in pictures)
    buffer = io.BytesIO()
    first.save(
        buffer, "GIF", save_all=True, append_images=rest, duration=[round(1000 * s) for s in seconds], loop=0
    )
    return buffer.getvalue()


def web_page(figure: Spec, frame: int) -> str:
    """With Plotly inside it, and with a slider and a Play button where there are frames."""
    import plotly.io

    layout = dict(figure["layout"])
    if frames := figure["frames"]:

        def go(names: list[str] | None, milliseconds: int) -> Spec:
            timing = {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}}
            return {"method": "animate", "args": [names, timing | {"mode": "immediate"}]}

        under = {"y": 0, "yanchor": "top", "pad": {"t": layout["margin"]["b"]}}
        steps = [go([each["name"]], 0) | {"label": each["name"]} for each in frames]
        layout["sliders"] = [under | {"x": 0.08, "len": 0.9, "steps": steps, "active": frame}]
        play = go(None, 200 if len(frames) > 8 else 1200) | {"label": "Play"}
        layout["updatemenus"] = [under | {"type": "buttons", "x": 0, "xanchor": "left", "buttons": [play]}]
        layout["margin"] = layout["margin"] | {"b": layout["margin"]["b"] + 130}
        layout["height"] += 130
    return plotly.io.to_html(
        figure | {"layout": layout}, config={"displaylogo": False}, validate=False, auto_play=False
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
    for sender, receiver, _ in list(zip(*shown.edge_list(), strict=True))[: 5 * MAX_LINES]:
        page.edges.append(
            {"from": int(sender), "to": int(receiver), "arrows": "to" if graph.directed else ""}
        )
    page.set_options(
        json.dumps({"physics": {"enabled": False}, "edges": {"smooth": False, "color": theme.EDGE}})
    )
    return re.sub(
        r'<(link|script)\s[^>]*(href|src)="(https?:|\.\./)[^>]*>(</script>)?', "", page.generate_html()
    )
