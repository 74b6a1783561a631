"""The files of a training that the Export menu offers: its weights, its history and its code."""

import io
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.export.pyg_code import NO_SAMPLED_SCRIPT, notebook_files, script_files
from gcn_core.export.tasks import bundle_files
from gcn_core.lessons.catalogue import PAGES, Settings, view_spec
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.specs import Body
from gcn_core.lessons.train.live_figure import shown_runs
from gcn_core.lessons.train.run_tables import history_table
from gcn_core.lessons.train.tasks import has_task, node_task
from gcn_core.state.training import Training
from gcn_core.text.translation import _
from gcn_ui.session import Session


class _Download(NamedTuple):
    """One file. ``make`` returns its content, and is None as long as the file has to wait for the run."""

    label: str
    hint: str
    make: Callable[[], bytes | str] | None
    #: Whether the model has no such file at all. The hint then says why.
    is_impossible: bool = False


def menu_entries(session: Session, context: ViewContext[Settings]) -> list[dict[str, Any]]:
    """Return the downloads in the form that ``export_menu.js`` takes."""
    entries = []
    for filename, download in _downloads(session, context).items():
        is_ready = download.make is not None
        hint = (
            download.hint
            if is_ready or download.is_impossible
            else _("Available when the training has finished.")
        )
        entries.append({"filename": filename, "label": download.label, "hint": hint, "ready": is_ready})
    return entries


def make_file(session: Session, filename: str) -> bytes | str:
    """Return the content of one of the current view's downloads."""
    download = _downloads(session, session.editor.context()).get(filename)
    if download is None or download.make is None:
        raise ExplorerError(_("That file is not available for the training that is on screen."))
    return download.make()


def _downloads(session: Session, context: ViewContext[Settings]) -> dict[str, _Download]:
    """Return the current view's downloads by their file names. Only the Train page has any."""
    page = session.editor.page
    if (
        page not in PAGES
        or view_spec(page, context.settings).body is not Body.TRAINING
        or not has_task(context)
    ):
        return {}
    job = session.runs.training(context)

    def weights() -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **job.weights())
        return buffer.getvalue()

    def history() -> bytes | str:
        plotted = shown_runs(session.runs.context_with_runs(context, job, with_earlier=True))
        return history_table(list(plotted)).csv_file()

    is_over = job.result is not None
    weights_hint = _("The trained weights, as NumPy arrays.")
    history_hint = _("The values of each run's curves at every step.")
    downloads = {
        "weights.npz": _Download(_("Weights (.npz)"), weights_hint, weights if is_over else None),
        "history.csv": _Download(_("History (CSV)"), history_hint, history if is_over else None),
        **_code_downloads(context, job),
    }
    if context.settings.setups()[0].model == "label-propagation":
        hint = _("Label propagation has no weights.")
        downloads["weights.npz"] = _Download(_("Weights (.npz)"), hint, None, is_impossible=True)
    return downloads


def _code_downloads(context: ViewContext[Settings], job: Training) -> dict[str, _Download]:
    """Return the training as a script and as notebooks, if the model has an equivalent in PyG."""
    settings = context.settings
    setup = settings.setups()[0]
    if not setup.has_network:
        hint = _("Scripts and notebooks are offered only for models that have layers.")
        return {"homework.zip": _Download(_("PyG script"), hint, None, is_impossible=True)}
    if setup.fan_out:
        return {"homework.zip": _Download(_("PyG script"), _(NO_SAMPLED_SCRIPT), None, is_impossible=True)}
    if not settings.learns_nodes or setup.architecture.pyg_equivalent is None:
        return {}
    run = job.result
    stopped_at = run.steps if run is not None and run.stopped else None

    def script() -> bytes:
        files = script_files(node_task(context).graph, setup, settings.seed, stopped_at)
        return bundle_files(files, "homework")[1]

    def notebooks() -> bytes:
        files = notebook_files(node_task(context).graph, setup, settings.seed, stopped_at)
        return bundle_files(files, "notebooks")[1]

    script_hint = _(
        "This training as a PyTorch Geometric script. It uses PyTorch's own random numbers, so the same seed "
        "gives a somewhat different accuracy."
    )
    notebooks_hint = _(
        "This training as two Jupyter notebooks: one complete, and one with gaps for students."
    )
    return {
        "homework.zip": _Download(_("PyG script"), script_hint, script),
        "notebooks.zip": _Download(_("Notebooks"), notebooks_hint, notebooks),
    }
