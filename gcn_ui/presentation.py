"""A view's heading, formula, figures and notes, in the form that ``assets/js/view.js`` takes."""

from dataclasses import dataclass
from typing import Any

from gcn_core.export.charts import FORMATS, available_formats
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.titles import figure_title
from gcn_core.lessons.common.view import Chart, View
from gcn_core.text.translation import join_sentences
from gcn_ui import heading


@dataclass(frozen=True)
class Presentation:
    """How one run of a page presents its view. The view's neighbours are presented in the same way."""

    page: str
    #: Animations go to the frames that ``frame_settings`` name whenever the cue changes.
    cue: str
    frame_settings: Settings
    with_captions: bool
    #: True if the view has been cut down to what a projector shows.
    is_cropped: bool

    def describe(self, view: View, settings: Settings) -> dict[str, Any]:
        """Return all that the browser shows of a view with these settings."""
        main_part = view if self.is_cropped else view.for_projector(())
        return {
            "heading": heading.describe(self.page, settings, view),
            "formula": breakable_latex(view.formula) if view.formula else "",
            "rows": [[self._describe_chart(chart) for chart in row] for row in view.rows],
            "main_row_count": len(main_part.rows),
            "notes": view.notes if self.with_captions or not view.rows else [],
            "answer": view.answer,
            "footnotes": view.footnotes,
        }

    def _describe_chart(self, chart: Chart) -> dict[str, Any]:
        return {
            "name": chart.name,
            "title": figure_title(chart.name),
            "json": chart.json,
            "width": chart.width,
            "height": chart.height,
            "caption": join_sentences(chart.caption, chart.hint) if self.with_captions else "",
            "formats": {kind: FORMATS[kind][0] for kind in available_formats(chart)},
            "setting": chart.frame_setting,
            "cue": self.cue,
            "frame": chart.frame_index(self.frame_settings),
        }


def breakable_latex(formula: str) -> str:
    """Return LaTeX for which a narrow window breaks the line between equations, and not inside one."""
    groups = [f"{{{equation}}}" for equation in formula.split(r"\qquad")]
    return r"\qquad\allowbreak".join(groups)
