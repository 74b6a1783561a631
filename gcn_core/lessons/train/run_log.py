"""One user's table of runs, and the runs' names. A run keeps its name and colour while it is in the table."""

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
from gcn_core.learning.setup import BASELINE_RECIPES, RECIPES, TASK_RECIPES, Setup
from gcn_core.learning.tasks.fingerprints import TaskId, Variant
from gcn_core.learning.user_models.model_files import current_version
from gcn_core.learning.user_setup import FACTORY_SETTINGS, UserSetup, setting_applies
from gcn_core.text.translation import N_, _, join_with_commas

_UNDO_STEPS = 100
_SHOWN_VERSION_LENGTH = 4
_RECIPES = RECIPES | TASK_RECIPES
#: The recipe that a run's name does not mention.
_DEFAULT_RECIPE = next(iter(RECIPES))
#: The fields of a setup that the user can tune, with their words in a run's name.
HYPERPARAMETERS = {
    "hidden": N_("width {value}"),
    "learning_rate": N_("learning rate {value:g}"),
    "weight_decay": N_("weight decay {value:g}"),
    "dropout": N_("dropout {value:g}"),
    "steps": N_("steps {value}"),
}
#: The same for the fields that only a baseline has.
BASELINE_HYPERPARAMETERS = {"alpha": N_("α = {value:g}"), "p": N_("p = {value:g}"), "q": N_("q = {value:g}")}
#: The fan-out of a sampled run is in its setup's title.
_ALL_HYPERPARAMETERS = HYPERPARAMETERS | BASELINE_HYPERPARAMETERS | {"batch_size": N_("batch size {value}")}
_STATE_TEXTS = {
    "diverged": N_("diverged at step {step}"),
    "unfinished": N_("at step {step} of {steps}"),
    "stopped": N_("stopped at step {step} of {steps}"),
    "finished": N_("finished at step {step}"),
}


def recipe_of(setup: Setup) -> str:
    """Return the name of the recipe that a setup was made from, which is the one that it resembles most.

    A baseline's own recipe goes by the name of its model.
    """
    if setup.model in BASELINE_RECIPES:
        return setup.model
    traits = _recipe_traits(setup)

    def count_shared_traits(recipe: str) -> int:
        return sum(map(eq, traits, _recipe_traits(_RECIPES[recipe])))

    return max(_RECIPES, key=count_shared_traits)


def _recipe_traits(setup: Setup) -> tuple[object, ...]:
    """Return what tells the recipes apart, whatever the user has changed in them."""
    return setup.activation, setup.stopping, setup.plain_glorot, setup.bottleneck, bool(setup.pooling)


def run_name(run: Run) -> str:
    """Name a run by its model, and by all else that differs from its task's first recipe.

    The name depends on no other run. It changes only if the code of a user's model does.
    """
    setup = run.setup
    recipe = recipe_of(setup)
    defaults = (_RECIPES | BASELINE_RECIPES)[recipe]
    parts = [setup.title, *_describe_code(setup)]
    if recipe in RECIPES and recipe not in (_DEFAULT_RECIPE, setup.model):
        parts.append(_("recipe {name}", name=recipe))
    parts += _describe_hyperparameters(setup, defaults)
    if setup.normalise_features != defaults.normalise_features:
        parts.append(_("row-normalised") if setup.normalise_features else _("not row-normalised"))
    task = TaskId.parse(run.fingerprint)
    if task.variant is not None:
        parts += _describe_variant(task.variant)
    if task.fold:
        parts.append(_("fold {fold}", fold=task.fold + 1))
    if run.seed:
        parts.append(_("seed {seed}", seed=run.seed))
    if run.stopped:
        parts.append(_("stopped at {step}", step=run.steps))
    return join_with_commas(parts)


def _describe_code(setup: Setup) -> list[str]:
    """Mark a run of a user's model that this server has in another version."""
    if isinstance(setup, UserSetup) and current_version(setup.model) not in ("", setup.version):
        return [_("earlier code {version}", version=setup.version[:_SHOWN_VERSION_LENGTH])]
    return []


def _describe_hyperparameters(setup: Setup, defaults: Setup) -> list[str]:
    parts = []
    for field, template in _ALL_HYPERPARAMETERS.items():
        value = getattr(setup, field)
        is_in_title = isinstance(setup, UserSetup) and field in FACTORY_SETTINGS
        if value != getattr(defaults, field) and not is_in_title:
            parts.append(_(template, value=value))
    return parts


def _describe_variant(variant: Variant) -> list[str]:
    parts = []
    if variant.features != "own" and variant.features in FEATURES:
        parts.append(_("features: {kind}", kind=_(FEATURES[variant.features].title)))
    if variant.communities:
        parts.append(_("communities as labels"))
    if variant.seed:
        parts.append(_("graph seed {seed}", seed=variant.seed))
    return parts


def diverged_at(run: Run) -> int:
    """Return the first step at which a diverged run's loss was not finite."""
    return int(np.isfinite(run.history["train_loss"]).argmin())


def counts_rounds(run: Run) -> bool:
    """Return whether the run's steps are rounds of label propagation, in which nothing is trained."""
    return run.setup.model == "label-propagation"


def is_over(run: Run) -> bool:
    """Return whether the run has ended, be it finished, stopped or diverged."""
    return run.probabilities is not None


def has_begun(run: Run) -> bool:
    """Return whether the run has taken a step or is over, and so does more than stand ready."""
    return bool(run.steps) or is_over(run)


def is_comparable(run: Run, fingerprint: str) -> bool:
    """Return whether the run differs at most by seed or fold from the task with this fingerprint."""
    return TaskId.parse(run.fingerprint).comparison_key == TaskId.parse(fingerprint).comparison_key


def run_identity(run: Run) -> tuple[object, ...]:
    """Return a key that a run keeps from its first step to its last.

    A stopped run is not the run that it would have become, so it gets another key.
    """
    stopped_at = run.steps if run.stopped else None
    return run.fingerprint, run.setup, run.seed, stopped_at


def _without_large_arrays(run: Run) -> Run:
    """Return the run with only its curves and its result. Empty probabilities still show that it is over."""
    probabilities = np.empty(0) if is_over(run) else None
    return replace(run, probabilities=probabilities, weights={}, snapshots=())


@dataclass(eq=False)
class RunEntry:
    """One row of the table of runs. Its fields are stored under these names."""

    #: The run's curves and its result, which are small.
    run: Run
    #: An index into `RUN_COLOURS`.
    colour: int
    #: Whether its curves are drawn.
    shown: bool = True

    @property
    def state(self) -> str:
        """One of "unfinished", "diverged", "stopped" and "finished"."""
        if not is_over(self.run):
            return "unfinished"
        if self.run.diverged:
            return "diverged"
        return "stopped" if self.run.stopped else "finished"

    @property
    def state_text(self) -> str:
        """The state in the user's language, with the step that the run has reached."""
        step = diverged_at(self.run) if self.state == "diverged" else self.run.steps
        return _(_STATE_TEXTS[self.state], step=step, steps=self.run.setup.steps)

    @property
    def settings_text(self) -> str:
        """The hyperparameters in the user's language, apart from the steps, which `state_text` has."""
        setup = self.run.setup
        fields = [
            field for field in _ALL_HYPERPARAMETERS if field != "steps" and setting_applies(setup, field)
        ]
        parts = [_(_ALL_HYPERPARAMETERS[field], value=getattr(setup, field)) for field in fields]
        if isinstance(setup, UserSetup) and not current_version(setup.model):
            parts.append(_("the app was started without this model"))
        return " · ".join(parts)


class RunLog:
    """All of one user's runs. Each kind of task on each graph has a table, which a fingerprint selects."""

    def __init__(self) -> None:
        #: The entries of all tables by `run_identity`, oldest first.
        self.rows: dict[tuple[object, ...], RunEntry] = {}
        #: What "Undo delete" can bring back, the latest last.
        self._deleted: deque[RunEntry] = deque(maxlen=_UNDO_STEPS)

    def record(self, runs: Iterable[Run]) -> None:
        """Add these runs, or bring their entries up to date.

        A run that has not begun reserves a colour, but only for as long as it is among those recorded.
        """
        runs = list(runs)
        keys = {run_identity(run) for run in runs}
        self.rows = {key: entry for key, entry in self.rows.items() if has_begun(entry.run) or key in keys}
        for run in runs:
            self._record_one(run)

    def _record_one(self, run: Run) -> None:
        key = run_identity(run)
        if key not in self.rows:
            # A run that has just been stopped keeps the row and the colour that it had while it ran.
            running_key = run_identity(replace(run, stopped=False))
            if running_key in self.rows and self.rows[running_key].state == "unfinished":
                self._change_key(running_key, key)

        entry = self.rows.get(key)
        if entry is None:
            self.rows[key] = RunEntry(_without_large_arrays(run), self._least_used_colour(run.fingerprint))
        elif is_over(run) or (entry.state == "unfinished" and run.steps >= entry.run.steps):
            entry.run = _without_large_arrays(run)

    def adopt(self, run: Run, colour: int | None) -> None:
        """Add a run that a scene has brought, and draw it in the scene's colour. With None it is hidden.

        A run that is drawn already keeps its colour, and none gets that of another run on the chart.
        """
        key = run_identity(run)
        if key not in self.rows:
            spare_colour = self._least_used_colour(run.fingerprint)
            self.rows[key] = RunEntry(_without_large_arrays(run), spare_colour, shown=False)
        self._record_one(run)
        entry = self.rows[key]
        drawn_colours = {other.colour for other in self._table(run.fingerprint) if other.shown}
        if colour is not None and not entry.shown:
            # With more runs than colours, some must share.
            is_free = colour not in drawn_colours or entry.colour in drawn_colours
            entry.colour = colour if is_free else entry.colour
        entry.shown = colour is not None

    def _change_key(self, old: tuple[object, ...], new: tuple[object, ...]) -> None:
        """Give an entry another key, without moving it in the order of the rows."""
        keys = list(self.rows)
        keys[keys.index(old)] = new
        self.rows = dict(zip(keys, self.rows.values(), strict=True))

    def _least_used_colour(self, fingerprint: str) -> int:
        uses = Counter(entry.colour for entry in self._table(fingerprint))
        return min(range(len(RUN_COLOURS)), key=lambda colour: uses[colour])

    def entries(self, fingerprint: str) -> list[RunEntry]:
        """Return the runs of this kind of task on this graph that have begun, oldest first."""
        return [entry for entry in self._table(fingerprint) if has_begun(entry.run)]

    def _table(self, fingerprint: str) -> list[RunEntry]:
        task = TaskId.parse(fingerprint)
        return [entry for entry in self.rows.values() if _is_in_table(entry, task)]

    def runs_to_plot(self, current: Sequence[Run]) -> tuple[tuple[Run, ...], tuple[int | None, ...]]:
        """Return these runs followed by the earlier ones that are comparable, and the colour of each.

        The current runs must have been recorded. The colour is None for a run that is not to be drawn.
        """
        runs = list(current)
        colours: list[int | None] = []
        own_entries = []
        for run in current:
            entry = self.rows[run_identity(run)]
            if has_begun(entry.run) and not has_begun(run):
                # A run that stands ready to be repeated leaves the chart to its earlier training.
                colours.append(None)
            else:
                colours.append(_plot_colour(entry))
                own_entries.append(entry)
        fingerprint = current[0].fingerprint
        for entry in self.entries(fingerprint):
            if is_comparable(entry.run, fingerprint) and entry not in own_entries:
                runs.append(entry.run)
                colours.append(_plot_colour(entry))
        return tuple(runs), tuple(colours)

    def delete(self, run: Run) -> None:
        """Take a run out of its table. If it had begun, `undelete` can bring it back."""
        entry = self.rows.pop(run_identity(run), None)
        if entry is not None and has_begun(entry.run):
            self._deleted.append(entry)

    def last_deleted(self, fingerprint: str) -> RunEntry | None:
        """Return the run that `undelete` would bring back to this task's table."""
        task = TaskId.parse(fingerprint)
        for entry in reversed(self._deleted):
            present = self.rows.get(run_identity(entry.run))
            was_run_again = present is not None and has_begun(present.run)
            if _is_in_table(entry, task) and not was_run_again:
                return entry
        return None

    def undelete(self, fingerprint: str) -> None:
        """Bring back the run that was last deleted from this task's table, if there is one."""
        entry = self.last_deleted(fingerprint)
        if entry is not None:
            self._deleted.remove(entry)
            self.rows[run_identity(entry.run)] = entry


def _is_in_table(entry: RunEntry, task: TaskId) -> bool:
    return task.shares_table_with(TaskId.parse(entry.run.fingerprint))


def _plot_colour(entry: RunEntry) -> int | None:
    return entry.colour if entry.shown else None


def predictions_table(graph: Graph, probabilities: Array) -> Table:
    """Return every node, labelled or not, with its predicted class and the probability of each class.

    The graph must have the complete split that the model was trained with.
    """
    roles = [ROLE_NAMES[role] for role in np.asarray(graph.split)]
    predicted = [graph.classes[index] for index in probabilities.argmax(axis=1)]
    rounded = probabilities.astype(float).round(6).tolist()
    columns = zip(graph.ids, class_names(graph), roles, predicted, rounded, strict=True)
    rows = [[node, label, role, best, max(p), *p] for node, label, role, best, p in columns]
    header = ["node", "label", "split", "predicted", "probability", *(f"p({name})" for name in graph.classes)]
    return Table(header, rows)
