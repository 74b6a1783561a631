"""Runs as the rows of a table, on screen and in CSV files."""

from collections.abc import Sequence

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.graphs.splits import ROLES
from gcn_core.learning.run import HISTORY_KEYS, Run
from gcn_core.learning.sampling_rules import SAMPLING_SETTINGS, format_fan_out
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.learning.tasks.links import count_validation_edges
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.user_setup import setting_applies
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.train.run_log import (
    BASELINE_HYPERPARAMETERS,
    HYPERPARAMETERS,
    RunEntry,
    recipe_of,
    run_name,
)
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_with_commas, ngettext

#: The fields of a run's setup that always get a column. The others get one if a run uses them.
_SETUP_COLUMNS = ("model", "norm", "self_loops", "remedy", "layers", *HYPERPARAMETERS)


def row_name(run: Run, context: ViewContext[TrainSettings]) -> str:
    """Return the run's name, with what it held out if that differs from the task on view."""
    task = TaskId.parse(run.fingerprint)
    on_view = TaskId.parse(task_of(context).fingerprint)
    if (task.rule, task.hidden_edges) == (on_view.rule, on_view.hidden_edges):
        return run_name(run)
    if task.kind == "links":
        held_out = ngettext("{n:,} edge hidden", "{n:,} edges hidden", task.hidden_edges)
    else:
        train, validation, test = _split_sizes(context, task)
        held_out = _(
            "other split: {train}/{validation}/{test} nodes", train=train, validation=validation, test=test
        )
    return join_with_commas([run_name(run), held_out])


def row_result(run: Run) -> str:
    """Return the run's test accuracy or AUC as text, or a dash if it has none."""
    if run.test_accuracy is None or run.diverged:
        return "–"
    if _metric(run) == "auc":
        return _("AUC {auc:.1%}", auc=run.test_accuracy)
    return _("test {accuracy:.1%}", accuracy=run.test_accuracy)


def runs_table(entries: Sequence[RunEntry], context: ViewContext[TrainSettings]) -> Table:
    """Return a row for each run of one table. The context has the task on view."""
    setups = [entry.run.setup for entry in entries]
    optional = [*BASELINE_HYPERPARAMETERS, *SAMPLING_SETTINGS]
    in_use = [key for key in optional if any(setting_applies(setup, key) for setup in setups)]
    records = [_csv_row(entry, context, [*_SETUP_COLUMNS, *in_use]) for entry in entries]
    return Table(list(records[0]), [list(record.values()) for record in records])


def history_table(runs: Sequence[Run]) -> Table:
    """Return a row for each step of each run. The runs must all be of one kind of task."""
    rows = [
        [step, *map(_finite_or_empty, values), run_name(run)]
        for run in runs
        for step, values in enumerate(zip(*run.history.values(), strict=True))
    ]
    metric = _metric(runs[0]) if runs else "accuracy"
    return Table(["step", *(name.replace("accuracy", metric) for name in HISTORY_KEYS), "run"], rows)


def _csv_row(
    entry: RunEntry, context: ViewContext[TrainSettings], setup_columns: Sequence[str]
) -> dict[str, object]:
    run = entry.run
    has_result = run.test_accuracy is not None and not run.diverged
    return {
        "run": row_name(run, context),
        "recipe": recipe_of(run.setup),
        **{key: _chosen_value(run.setup, key) for key in setup_columns},
        "seed": run.seed,
        "device": run.device,
        "state": entry.state,
        "steps_taken": run.steps,
        f"test_{_metric(run)}": run.test_accuracy if has_result else "",
        **_held_out_columns(run, context),
    }


def _held_out_columns(run: Run, context: ViewContext[TrainSettings]) -> dict[str, object]:
    task = TaskId.parse(run.fingerprint)
    if task.kind == "links":
        test_edges = task.hidden_edges - count_validation_edges(task.hidden_edges)
        return {"test_pairs": 2 * test_edges, "hidden_edges": task.hidden_edges}
    if task.kind == "molecules":
        tested = Molecules.from_collection(mutag(), task.fold).items(Role.TEST)
        return {"test_molecules": len(tested), "fold": task.fold + 1, "pooling": run.setup.pooling}
    train, validation, test = _split_sizes(context, task)
    return {"test_nodes": test, "train_nodes": train, "validation_nodes": validation}


def _split_sizes(context: ViewContext[TrainSettings], task: TaskId) -> list[int]:
    """Return how many nodes the task had for training, for validation and for the test."""

    def count() -> list[int]:
        split = with_split(_labelled_graph(context, task), task.rule).split
        return [int(np.count_nonzero(split == role)) for role in ROLES]

    return cached(("split sizes", task.graph, task.rule), count)


def _labelled_graph(context: ViewContext[TrainSettings], task: TaskId) -> Graph:
    """Return the graph on view, with the labels that the task had."""
    if task.graph == context.graph.fingerprint or context.source is None:
        return context.graph
    if task.variant is None or not task.variant.communities:
        return context.source
    settings = context.settings.with_changes(
        {"graph": OWN, "communities": True, "graph_seed": task.variant.seed}
    )
    return ViewContext.of(settings, context.source).base


def _metric(run: Run) -> str:
    return "auc" if TaskId.parse(run.fingerprint).kind == "links" else "accuracy"


def _chosen_value(setup: Setup, key: str) -> object:
    """Return a field of the setup, or an empty cell where the model leaves the user no choice."""
    if key == "fan_out":
        return format_fan_out(setup.fan_out)
    is_fixed = key in ("norm", "self_loops") and getattr(setup.architecture, key) is not None
    return "" if is_fixed or not setting_applies(setup, key) else getattr(setup, key)


def _finite_or_empty(value: float) -> object:
    return float(value) if np.isfinite(value) else ""
