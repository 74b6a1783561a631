"""A view as HTML that needs no network, drawn by the app's own scripts."""

from markupsafe import Markup

from gcn_core.export.display.content import TitledView
from gcn_core.export.templates import CSS_COLOURS, bundle_scripts, packed_plotly, render_template
from gcn_core.export.typesetting import typeset
from gcn_core.figures import theme
from gcn_core.lessons.common.titles import figure_title
from gcn_core.lessons.common.view import Chart, View
from gcn_core.paths import ASSETS
from gcn_core.text.translation import _, join_sentences

_SCRIPTS = ("colours", "font_sizes", "player", "plot", "notebook_plotly", "notebook_view")
_STYLE_SHEETS = ("style.css", "notebook.css")


def view_html(content: TitledView, with_plotly: bool) -> str:
    """Return the view as part of a page. Without Plotly, it draws with the copy that the page has."""
    view = content.view
    styles = [(ASSETS / name).read_text(encoding="utf-8") for name in _STYLE_SHEETS]
    return render_template(
        "view.html",
        content=content,
        view=view,
        formula=typeset(view.formula) if view.formula else None,
        footnotes=join_sentences(*view.footnotes, _describe_clicks(view)),
        waiting_text=_("If no figure appears, trust this notebook, or restart its kernel and run it again."),
        figure_title=figure_title,
        script_json=_script_json,
        styles=Markup("".join(styles)),
        colours=CSS_COLOURS,
        dark_colours=theme.DARK,
        scripts=bundle_scripts(*_SCRIPTS),
        packed_plotly=packed_plotly() if with_plotly else "",
    )


def view_page(content: TitledView) -> str:
    """Return the view as a web page of its own."""
    view = view_html(content, with_plotly=bool(content.view.charts))
    return render_template("view_page.html", title=content.title, font=theme.PRINT_FONT, view=view)


def _describe_clicks(view: View) -> str:
    """Say what takes the place of a click, if the view has something to click. See ``chart.js``."""
    if not any('"rows":' in chart.json for chart in view.charts):
        return ""
    return _("Clicking and typing work only in the app. Here, settings such as node= do that.")


def _script_json(chart: Chart) -> Markup:
    """Return the chart's figure as JSON that no label can end a ``script`` element in."""
    return Markup(chart.json.replace("<", "\\u003c"))
