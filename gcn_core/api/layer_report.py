"""The result of checking a layer, as text and as a notebook's output."""

import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from gcn_core.api import layer_sentences as sentences
from gcn_core.figures.layer_example import node_values_figure
from gcn_core.learning.layer_check.findings import Example, Mistake, Verdict
from gcn_core.lessons.common.view import Chart, View
from gcn_core.text.translation import _, join_sentences

if TYPE_CHECKING:
    from gcn_core.export.display.notebook_view import NotebookView

_LINE_WIDTH = 100
_INDENT = "    "


@dataclass(frozen=True)
class LayerFinding:
    """One mistake of a layer.

    Attributes
    ----------
    kind : str
        Its name, such as ``"no-self-loops"``.
    text : str
        What is wrong and what to do, followed by the example and its numbers.
    example : Example or None
        The smallest ``graph`` that shows it, with arrays of the ``features``, and of the ``expected`` and the
        ``actual`` output. A mistake that does not show in the numbers has none.
    """

    kind: str
    text: str = field(repr=False)
    example: Example | None = field(repr=False)


class LayerReport:
    """What `check_layer` has found. ``print`` gives the full text, and a notebook draws the examples.

    Attributes
    ----------
    findings : list of LayerFinding
        The mistakes. The list is empty for a right layer.
    notes : list of str
        What is worth knowing about the layer, and is no mistake.
    """

    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self.findings = [_finding(mistake) for mistake in verdict.mistakes]
        self.notes = [sentences.describe_note(note) for note in verdict.notes]

    def save(self, path: str | Path) -> None:
        """Write the report with its pictures, in the format that the extension names, such as ``.html``."""
        self._as_view().save(path)

    def __repr__(self) -> str:
        kinds = [finding.kind for finding in self.findings]
        return f"LayerReport({self._verdict.name}, findings={kinds}, notes={len(self.notes)})"

    def __str__(self) -> str:
        paragraphs = [_wrap(self._headline())]
        for mistake in self._verdict.mistakes:
            paragraph = _wrap(_with_kind(mistake, sentences.describe_mistake(mistake)))
            if mistake.example:
                description = _wrap(sentences.describe_example(mistake.example), _INDENT)
                table = textwrap.indent(sentences.example_table(mistake.example), _INDENT)
                paragraph = "\n".join([paragraph, description, table])
            paragraphs.append(paragraph)
        paragraphs += [_wrap(note) for note in self._labelled_notes()]
        return "\n\n".join(paragraphs)

    def _repr_html_(self) -> str:
        return self._as_view()._repr_html_()

    def _headline(self) -> str:
        verdict = self._verdict
        return join_sentences(sentences.describe_verdict(verdict), sentences.describe_call(verdict))

    def _labelled_notes(self) -> list[str]:
        return [_("Note: {note}", note=note) for note in self.notes]

    def _as_view(self) -> "NotebookView":
        from gcn_core.export.display.notebook_view import NotebookView

        lead = [self._headline()]
        rows = []
        for mistake in self._verdict.mistakes:
            lead.append(_with_kind(mistake, sentences.describe_mistake(mistake)))
            example = mistake.example
            if example:
                columns = sentences.example_columns(example)
                figure = node_values_figure(example.graph.to_graph(), columns, example.wrong_nodes)
                caption = _with_kind(mistake, sentences.describe_example(example))
                rows.append([Chart(mistake.kind, figure, caption)])
        title = _("{name}, compared with σ(ÂXW)", name=self._verdict.name)
        return NotebookView(View(rows, notes=self._labelled_notes()), title, lead)


def _finding(mistake: Mistake) -> LayerFinding:
    parts = [sentences.describe_mistake(mistake)]
    if mistake.example:
        parts += [sentences.describe_example(mistake.example), sentences.example_table(mistake.example)]
    return LayerFinding(mistake.kind, "\n".join(parts), mistake.example)


def _with_kind(mistake: Mistake, text: str) -> str:
    return f"[{mistake.kind}] {text}"


def _wrap(text: str, indent: str = "") -> str:
    """Break the first line of a text. Any further ones quote an error or code, and stay as they are."""
    prose, *quoted = text.splitlines()
    wrapper = textwrap.TextWrapper(
        _LINE_WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
    return "\n".join([wrapper.fill(prose), *quoted])
