"""A view that shows itself in a notebook, and saves itself as a file."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from gcn_core.export.display.content import TitledView
from gcn_core.export.display.files import save_view
from gcn_core.export.display.html import view_html
from gcn_core.export.display.plotly_copy import notebook_copy
from gcn_core.lessons.common.view import Chart, View
from gcn_core.text.characters import to_printable


class NotebookView:
    """Charts with their formula and sentences. As the last value of a notebook's cell, it draws itself.

    Parameters
    ----------
    view : View
        The formula, the charts and the notes under them.
    title : str
        The heading, in plain text.
    lead : iterable of str, optional
        Paragraphs of plain text that stand above the charts. Their line breaks are kept.
    frames : mapping of str to int, optional
        The frame at which an animation opens, by its chart's name. The default is its first.

    Examples
    --------
    >>> shown = NotebookView(View(notes=["Nothing to draw."]), "Report", lead=["Nothing was found."])
    >>> shown.sentences
    ['Nothing was found.', 'Nothing to draw.']
    """

    def __init__(
        self, view: View, title: str, lead: Iterable[str] = (), frames: Mapping[str, int] | None = None
    ) -> None:
        paragraphs = tuple(to_printable(paragraph) for paragraph in (view.answer, *lead) if paragraph)
        self._content = TitledView(view, to_printable(title), paragraphs, frames or {})

    @property
    def title(self) -> str:
        """The heading."""
        return self._content.title

    @property
    def view(self) -> View:
        """The view as its builder made it. Its ``formula`` is LaTeX."""
        return self._content.view

    @property
    def charts(self) -> dict[str, Chart]:
        """The charts by name. Each has a ``caption``, and a ``figure`` that is a dictionary for Plotly."""
        return {chart.name: chart for chart in self.view.charts}

    @property
    def sentences(self) -> list[str]:
        """The paragraphs above the charts, the captions, the notes and the footnotes, in plain text."""
        captions = [chart.caption for chart in self.view.charts if chart.caption]
        return [*self._content.lead, *captions, *self.view.notes, *self.view.footnotes]

    def save(self, path: str | Path, *, chart: str | None = None) -> None:
        """Write a file, in the format that its extension names. If that fails, an older file is unchanged.

        Parameters
        ----------
        path : str or Path
            A ``.pdf``, ``.svg``, ``.png``, ``.html``, ``.pptx`` or ``.zip`` (Beamer) holds the whole view.
            A ``.gif``, ``.csv``, ``.tex``, ``.npy``, ``.npz`` or ``-pyvis.html`` holds one chart.
        chart : str, optional
            One of `charts`, to save only that. A picture then has no text round it.

        Raises
        ------
        ExplorerError
            If the extension or the chart is unknown, if there is nothing to save in that format, or if a
            picture needs Chrome, Chromium or Edge and none is installed.
        OSError
            If the file cannot be written.

        Warns
        -----
        UserWarning
            If the format holds one chart, several would fit, and ``chart`` is not given.

        Examples
        --------
        >>> import gcn_core as gcn
        >>> import numpy as np
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     gcn.view("matrices", "four-node", norm="row").save(f"{folder}/mean.npy", chart="a-hat")
        ...     np.load(f"{folder}/mean.npy")[0]
        array([0.25, 0.25, 0.25, 0.25])
        """
        save_view(self._content, Path(path).expanduser(), chart)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.title!r}, charts={list(self.charts)})"

    def _repr_html_(self) -> str:
        """Return what a notebook shows."""
        with_plotly = bool(self.view.charts) and notebook_copy().claim()
        return view_html(self._content, with_plotly)
