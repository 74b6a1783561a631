"""The Train page's controls."""

import io
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from gcn_core.export.pyg_code import notebook_files, script_files
from gcn_core.export.tasks import bundle_files
from gcn_core.figures.theme import RUN_COLOURS
from gcn_core.graphs.datasets.mutag import N_MOLECULES
from gcn_core.graphs.splits import AUTOMATIC, FIFTH, has_complete_split
from gcn_core.learning.models import MODELS
from gcn_core.learning.run import Run
from gcn_core.learning.setup import MAX_LAYERS, RECIPES
from gcn_core.learning.tasks.molecules import FOLDS
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train import sentences
from gcn_core.lessons.train.feature_checks import FeatureProblem, fix_features
from gcn_core.lessons.train.live_figure import shown_runs
from gcn_core.lessons.train.run_log import RunEntry, is_comparable, predictions_table
from gcn_core.lessons.train.run_tables import history_table, row_name, row_result, runs_table
from gcn_core.lessons.train.settings import TASK_MODELS
from gcn_core.lessons.train.tasks import node_task, task_of
from gcn_core.lessons.train.views import find_feature_problems
from gcn_core.maths.remedies import REMEDIES
from gcn_core.runtime.cache import cached
from gcn_core.state.runs import has_trained
from gcn_core.state.training import Training
from gcn_core.text.translation import N_, _, pgettext
from gcn_ui import bridge, controls
from gcn_ui.panels import sidebar
from gcn_ui.session import Session

_RECIPES = N_(
    "A preset of all settings.\n\n"
    "- **tutorial**: 101 steps, no dropout\n- **kipf**: the GCN paper's, with dropout and early stopping\n"
    "- **deep**: for many layers\n- **gcnii**, **gat**: their authors'\n"
    "- **karate**: three tanh layers that end in two dimensions"
)
_SPLIT_HELP = N_(
    "The percentages of the labels for training, validation and testing. You can type your own.\n\n"
    "**Automatic** is 60/20/20 for a graph of your own, and a fifth for training in a built-in one. With "
    "very few labels it holds none out.\n\n"
    "If some nodes are marked for a role, exactly those have it, and the other roles share the rest."
)
_SPLITS = ("60/20/20", "80/10/10", "80/0/20", "40/30/30", "10/10/80")
_MENDS = {
    "label": N_("Leave it out"),
    "id": N_("Leave it out"),
    "scale": N_("Standardise the features"),
    "rows": N_("Do not scale rows"),
}


def model_controls(session: Session, context: ViewContext[Settings], job: Training) -> None:
    setup, of_nodes = context.settings.setups()[0], context.settings.learns_nodes
    controls.select(
        "model", _("Model"), {k: MODELS[k] for k in (MODELS if of_nodes else TASK_MODELS)}, setup.model
    )
    with st.container():  # always there, or the panel below would move, and fold up
        if setup.architecture.self_loops is not None:
            st.caption(_("This model uses neither the normalisation nor the self-loops above."))
        elif setup.architecture.norm:
            st.caption(_("This model does not use the normalisation above."))
    with sidebar.folded(session):
        if of_nodes:
            controls.select("recipe", _("Recipe"), {name: name for name in RECIPES}, help=_(_RECIPES))
            controls.toggle("baselines", _("Also an MLP and a sum-GNN"))
            split_control(context)
        elif context.settings.view == "links":
            controls.slider("hidden_edges", _("Share of edges to hide"), 0.05, 0.5, 0.05)
            controls.node("node", _("Node"), context.graph)
            controls.node("partner", _("Other node"), context.graph)
        else:
            controls.number("fold", _("Test fold"), 1, FOLDS)
            controls.number("molecule", _("Molecule"), 0, N_MOLECULES, help=_("0 shows them all."))
        controls.segments("pace", _("Pace"), {"slow": N_("Slow"), "steady": N_("Steady"), "full": N_("Full")})
        controls.slider("layers", _("Layers"), 1, MAX_LAYERS, shown=setup.layers)
        if of_nodes and len(remedies := {name: REMEDIES[name] for name in setup.architecture.remedies}) > 1:
            controls.select("train_remedy", _("Remedy"), remedies, setup.remedy)
        controls.number("hidden", _("Hidden width"), 1, 4096, shown=setup.hidden)
        controls.number(
            "steps",
            _("Steps"),
            1,
            5000,
            shown=setup.steps,
            help=_("A step is one pass over the graph: an epoch."),
        )
        controls.number(
            "learning_rate", _("Learning rate"), 1e-6, 1e30, 0.005, float(setup.learning_rate), format="%g"
        )
        controls.number(
            "weight_decay", _("Weight decay"), 0.0, 10.0, 0.0005, float(setup.weight_decay), format="%g"
        )
        controls.slider("dropout", _("Dropout"), 0.0, 0.95, 0.05, float(setup.dropout))
        controls.toggle("normalise_features", _("Scale each row of X"), setup.normalise_features)
        controls.seed()
        device_control()
        _downloads(session, context, job)


def split_control(context: ViewContext[Settings]) -> None:
    """It is hidden for a graph without labels, and for one whose split is complete."""
    if not context.graph.classes or has_complete_split(context.graph):
        return
    chosen = context.settings.split
    titles = {AUTOMATIC: _("Automatic")} | {shares: shares for shares in _SPLITS}
    titles[FIFTH] = _("A fifth trains")
    titles.setdefault(chosen, chosen)
    controls.select_plain(
        "split", _("Train / validate / test"), titles, chosen, help=_(_SPLIT_HELP), accept_new_options=True
    )


def view_controls(view: str, context: ViewContext[Settings]) -> None:
    if view == "nodes":
        controls.node("node", _("Node"), context.graph)
    elif view == "molecules":
        controls.segments("pooling", _("Pooling"), {"sum": N_("Sum"), "mean": N_("Mean")}, width="stretch")


def warnings(session: Session, context: ViewContext[Settings]) -> None:
    """What would mislead this training, each with the button that mends it. The graph as loaded is kept."""

    def mend(found: FeatureProblem) -> None:
        if found.kind == "rows":
            session.editor.change({"normalise_features": False})
        elif session.editor.context().graph == context.graph:
            drawing = session.editor.drawing()
            is_copy = _("{name}, edited", name="") in session.editor.title
            session.editor.edit(
                replace(drawing, graph=fix_features(drawing.graph, found)), as_copy=not is_copy
            )

    with st.container(gap="xxsmall"):
        for found in (
            find_feature_problems(context) if session.talk is None and context.settings.learns_nodes else ()
        ):
            with st.container(key=f"concern-{found.kind}", horizontal=True, vertical_alignment="center"):
                st.text(sentences.describe_feature_problem(found, context.graph), width="stretch")
                controls.button(_(_MENDS[found.kind]), partial(mend, found), once=f"fix-{found.kind}")


def device_control() -> None:
    controls.segments("device", _("Device"), {"auto": N_("Automatic"), "cpu": "CPU", "cuda": "CUDA"})


def transport(session: Session, context: ViewContext[Settings], job: Training) -> None:
    def start() -> None:
        session.change_settings({"epoch": None})
        session.editor.pin_graph()
        started = session.runs.training(context, restart=job.done)
        started.pace = job.pace
        started.play()

    if job.playing:
        st.button(
            _("Pause"), "once-pause", icon=":material/pause:", type="primary", on_click=job.pause, width=116
        )
    else:
        label = _("Again") if job.done else _("Resume") if has_trained(job) else _("Train")
        st.button(
            label, "once-train", icon=":material/play_arrow:", type="primary", on_click=start, width=116
        )
    if not (job.done or job.playing):
        controls.button(pgettext("button: train for one step", "Step"), job.step)
    if is_under_way(job):
        st.button(_("Stop"), on_click=job.stop, help=_("End the training here, and test."))


def is_under_way(job: Training) -> bool:
    return not job.done and (job.playing or has_trained(job))


def _homework(context: ViewContext[Settings], run: Run | None) -> None:
    setup, steps = context.settings.setups()[0], run.steps if run is not None and run.stopped else None
    arguments = node_task(context).graph, setup, context.settings.seed, steps
    bridge.download_button(
        _("PyG script"),
        lambda: bundle_files(script_files(*arguments), "homework")[1],
        "homework.zip",
        help=_(
            "It draws PyTorch's own random numbers, so the same seed gives a somewhat different accuracy."
        ),
    )
    bridge.download_button(
        _("Notebooks"),
        lambda: bundle_files(notebook_files(*arguments), "notebooks")[1],
        "notebooks.zip",
        help=_("The same in explained cells: one complete, and one with gaps and checks for students."),
    )


def _downloads(session: Session, context: ViewContext[Settings], job: Training) -> None:
    run = job.result
    st.caption(_("Download"))
    if context.settings.learns_nodes:
        _homework(context, run)
    if run is None:
        st.caption(_("Weights and history follow once the run is over."))
    else:
        # The buttons outlive this run of the page, so they must not hold on to the model's memory.
        runs = shown_runs(session.runs.context_with_runs(context, job, with_earlier=True))
        shown = [replace(each, weights={}, snapshots=()) for each in runs]
        bridge.download_button(_("Weights (.npz)"), lambda: _weights(job), "weights.npz")
        bridge.download_button(_("History (CSV)"), lambda: history_table(shown).csv(), "history.csv")


def table_of_predictions(context: ViewContext[Settings], job: Training) -> None:
    run = job.result
    if run is None or run.probabilities is None or not np.isfinite(run.probabilities).all():
        return
    graph = node_task(context).graph
    table = cached(("predictions", run.key), partial(predictions_table, graph, run.probabilities))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{_('Every node, as the model takes it')}**", width="content")
        bridge.download_button(
            _("Predictions (CSV)"), lambda: table.csv().encode("utf-8-sig"), "predictions.csv"
        )
    titles = (_("Node"), _("Label"), _("Split"), _("Predicted"), _("Probability"))
    columns = {title: [row[c] for row in table.rows] for c, title in enumerate(titles)}
    named = dict(zip(context.graph.classes, context.graph.class_titles, strict=True))
    columns |= {title: [named.get(each, "") for each in columns[title]] for title in (titles[1], titles[3])}
    columns[titles[2]] = list(map(_, columns[titles[2]]))
    columns[titles[-1]] = [100 * float(each) for each in columns[titles[-1]]]
    share = st.column_config.ProgressColumn(min_value=0, max_value=100, format="%.1f%%")
    st.dataframe(columns, height=min(36 * len(table.rows) + 38, 300), column_config={titles[-1]: share})


def table_of_runs(session: Session, context: ViewContext[Settings]) -> None:
    entries, run_log = session.runs.entries(context), session.runs.run_log
    fingerprint = task_of(context).fingerprint
    can_undo = run_log.last_deleted(fingerprint) is not None
    if not entries and not can_undo:
        if session.talk is None and session.tab_state.own_runs.has_stored_runs:
            st.caption(
                _("Your runs are on other graphs, or on this one before an edit, and are kept with those.")
            )
        return
    with st.container(key="runs", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{_('Runs on this graph')}**", width="stretch")
            if can_undo:
                controls.button(_("Undo delete"), partial(run_log.undelete, fingerprint), once="undelete-run")
            if entries:
                bridge.download_button(
                    _("Runs (CSV)"), lambda: runs_table(entries, context).csv(), "runs.csv"
                )
        for entry in entries:
            _row(session, entry, row_name(entry.run, context), is_comparable(entry.run, fingerprint))


def _row(session: Session, entry: RunEntry, name: str, can_be_drawn: bool) -> None:
    run = entry.run
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.html(f'<div class="gcn-swatch" style="background: {RUN_COLOURS[entry.colour]}"></div>', width=24)
        st.checkbox(
            name,
            entry.shown and can_be_drawn,
            key=f"show-{id(entry)}-{entry.shown}-{can_be_drawn}",
            disabled=not can_be_drawn,
            on_change=setattr,
            args=(entry, "shown", not entry.shown),
            width=230,
        )
        st.text(entry.settings_text, width="stretch")
        st.text(entry.state_text, width=170)
        st.text(row_result(run), width=78)
        st.button(_("Delete"), key=f"once-delete-{id(entry)}", on_click=session.runs.delete, args=(run,))


def _weights(job: Training) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **job.weights())
    return buffer.getvalue()
