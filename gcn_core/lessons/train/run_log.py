"""One user's table of runs. A run keeps its name and its colour for as long as it is there."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import eq

import numpy as np

from gcn_core.figures.theme import RUN_COLOURS
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.node_data import FEATURES, ROLE_NAMES, class_names
from gcn_core.learning.run import Run
from gcn_core.learning.setup import RECIPES, TASK_RECIPES, Setup
from gcn_core.learning.tasks.fingerprints import TaskId, Variant
from gcn_core.text.translation import N_, _, join_with_commas

_UNDO_STEPS = 100
_RECIPES = RECIPES | TASK_RECIPES
#: What tells the recipes apart, whatever the user has changed in them.
_OF_A_RECIPE = ("activation", "stopping", "plain_glorot", "bottleneck")
CHANGES = {
    "hidden": N_("width {value}"),
    "learning_rate": N_("rate {value:g}"),
    "weight_decay": N_("decay {value:g}"),
    "dropout": N_("dropout {value:g}"),
    "steps": N_("steps {value}"),
}


def recipe_of(setup: Setup) -> str:
    def marks(each: Setup) -> list[object]:
        return [*(getattr(each, key) for key in _OF_A_RECIPE), bool(each.pooling)]

    return max(_RECIPES, key=lambda name: sum(map(eq, marks(setup), marks(_RECIPES[name]))))


def run_name(run: Run) -> str:
    """The model, and all else that differs from its task's first recipe. It depends on no other run."""
    recipe, parts = recipe_of(run.setup), [run.setup.title]
    if recipe in list(RECIPES)[1:]:
        parts.append(_("recipe {name}", name=recipe))
    for key, template in CHANGES.items():
        if (value := getattr(run.setup, key)) != getattr(_RECIPES[recipe], key):
            parts.append(_(template, value=value))
    if run.setup.normalise_features != _RECIPES[recipe].normalise_features:
        parts.append(_("rows scaled") if run.setup.normalise_features else _("rows unscaled"))
    task = TaskId.parse(run.fingerprint)
    if task.variant is not None:
        parts += _variant_in_words(task.variant)
    if task.fold:
        parts.append(_("fold {fold}", fold=task.fold + 1))
    if run.seed:
        parts.append(_("seed {seed}", seed=run.seed))
    return join_with_commas([*parts, _("stopped at {step}", step=run.steps)] if run.stopped else parts)


def _variant_in_words(variant: Variant) -> list[str]:
    parts = []
    if variant.features != "own" and variant.features in FEATURES:
        parts.append(_("features: {kind}", kind=_(FEATURES[variant.features].title)))
    if variant.communities:
        parts.append(_("communities as labels"))
    if variant.seed:
        parts.append(_("graph seed {seed}", seed=variant.seed))
    return parts


def diverged_at(run: Run) -> int:
    return int(np.isfinite(run.history["train_loss"]).argmin())


def has_begun(run: Run) -> bool:
    return bool(run.steps) or run.probabilities is not None


def is_comparable(run: Run, fingerprint: str) -> bool:
    """Whether the run differs at most by seed or fold from the task with this fingerprint."""
    return TaskId.parse(run.fingerprint).comparison_key == TaskId.parse(fingerprint).comparison_key


def run_identity(run: Run) -> tuple[object, ...]:
    """A stopped run is not the run that it would have become, and does not take that one's place."""
    return run.fingerprint, run.setup, run.seed, run.steps if run.stopped else None


@dataclass(eq=False)
class RunEntry:
    """Of a run it keeps the curves and the result, which are small."""

    run: Run
    colour: int
    shown: bool = True

    @property
    def state(self) -> str:
        if self.run.diverged and self.run.probabilities is not None:
            return "diverged"
        return (
            "unfinished" if self.run.probabilities is None else "stopped" if self.run.stopped else "finished"
        )

    @property
    def state_text(self) -> str:
        words = {
            "diverged": N_("diverged at step {step}"),
            "unfinished": N_("at step {step} of {steps}"),
            "stopped": N_("stopped at step {step} of {steps}"),
            "finished": N_("finished at step {step}"),
        }
        step = diverged_at(self.run) if self.state == "diverged" else self.run.steps
        return _(words[self.state], step=step, steps=self.run.setup.steps)

    @property
    def settings_text(self) -> str:
        setup = self.run.setup
        return " · ".join(
            _(template, value=getattr(setup, key)) for key, template in list(CHANGES.items())[:-1]
        )


class RunLog:
    def __init__(self) -> None:
        #: By `run_identity`.
        self.rows: dict[tuple[object, ...], RunEntry] = {}
        #: What Undo delete can bring back, the latest last.
        self._deleted: deque[RunEntry] = deque(maxlen=_UNDO_STEPS)

    def record(self, runs: Iterable[Run]) -> None:
        """Take over the runs as they stand. One that has not begun holds a colour while it is among them."""
        runs = list(runs)
        wanted = set(map(run_identity, runs))
        self.rows = {key: old for key, old in self.rows.items() if has_begun(old.run) or key in wanted}
        for run in runs:
            key, going = run_identity(run), run_identity(replace(run, stopped=False))
            light = replace(
                run,
                probabilities=None if run.probabilities is None else np.empty(0),
                weights={},
                snapshots=(),
            )
            if key not in self.rows and going in self.rows and self.rows[going].state == "unfinished":
                self.rows = {key if old == going else old: each for old, each in self.rows.items()}
            if key not in self.rows:
                used = Counter(old.colour for old in self._table(run.fingerprint))
                self.rows[key] = RunEntry(light, min(range(len(RUN_COLOURS)), key=used.__getitem__))
            elif run.probabilities is not None or (
                self.rows[key].state == "unfinished" and run.steps >= self.rows[key].run.steps
            ):
                self.rows[key].run = light

    def entries(self, fingerprint: str) -> list[RunEntry]:
        """The runs of this kind of task on this graph that have begun, oldest first."""
        return [each for each in self._table(fingerprint) if has_begun(each.run)]

    def _table(self, fingerprint: str) -> list[RunEntry]:
        task = TaskId.parse(fingerprint)
        return [
            each for each in self.rows.values() if task.shares_table_with(TaskId.parse(each.run.fingerprint))
        ]

    def runs_to_plot(self, current: Sequence[Run]) -> tuple[tuple[Run, ...], tuple[int | None, ...]]:
        """These runs, which have been noted, and then those comparable with them; and the colours of all."""
        own = [self.rows[run_identity(run)] for run in current]
        # One that stands ready to be run again leaves the chart to its earlier self.
        drawn = [
            each if has_begun(run) or not has_begun(each.run) else None
            for run, each in zip(current, own, strict=True)
        ]
        fingerprint = current[0].fingerprint
        comparable = [each for each in self.entries(fingerprint) if is_comparable(each.run, fingerprint)]
        others = [each for each in comparable if each not in drawn]
        colours = (each.colour if each and each.shown else None for each in [*drawn, *others])
        return (*current, *(each.run for each in others)), tuple(colours)

    def delete(self, run: Run) -> None:
        entry = self.rows.pop(run_identity(run), None)
        if entry is not None and has_begun(entry.run):
            self._deleted.append(entry)

    def last_deleted(self, fingerprint: str) -> RunEntry | None:
        """The run that `undelete` would bring back to this task's table."""
        task = TaskId.parse(fingerprint)
        for entry in reversed(self._deleted):
            present = self.rows.get(run_identity(entry.run))
            is_back = present is not None and has_begun(present.run)
            if task.shares_table_with(TaskId.parse(entry.run.fingerprint)) and not is_back:
                return entry
        return None

    def undelete(self, fingerprint: str) -> None:
        entry = self.last_deleted(fingerprint)
        if entry is not None:
            self._deleted.remove(entry)
            self.rows[run_identity(entry.run)] = entry


def predictions_table(graph: Graph, probabilities: Array) -> Table:
    """Every node, labelled or not, with what the model takes it for and the probability of each class.

    The graph has the complete split that the model was trained with.
    """
    parts = [ROLE_NAMES[role] for role in np.asarray(graph.split)]
    taken = [graph.classes[c] for c in probabilities.argmax(axis=1)]
    shares = probabilities.astype(float).round(6).tolist()
    rows = [
        [*first, max(own), *own]
        for *first, own in zip(graph.ids, class_names(graph), parts, taken, shares, strict=True)
    ]
    return Table(
        ["node", "label", "split", "predicted", "probability", *(f"p({name})" for name in graph.classes)],
        rows,
    )
