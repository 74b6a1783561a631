"""Turns the runs on a chart into a scene's `PlottedRuns`, and trains those again."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from gcn_core.errors import ExplorerError
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.run import Run
from gcn_core.learning.sampling_rules import format_fan_out
from gcn_core.learning.setup import RECIPES
from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.learning.user_setup import UserSetup
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.plotted_runs import EarlierRun
from gcn_core.lessons.train.run_log import is_comparable, is_over, recipe_of
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime import memory
from gcn_core.text.translation import _

#: These settings have the name of the field of a `Setup` that they override.
_OVERRIDES = (
    "layers", "hidden", "learning_rate", "weight_decay", "dropout", "steps", "normalise_features",
    "alpha", "p", "q",
)  # fmt: skip


class Replay(NamedTuple):
    """What has become of an earlier run: the run, or else why it could not be made."""

    record: EarlierRun
    run: Run | None
    problem: str = ""


def record_of(run: Run, colour: int, settings: Settings) -> EarlierRun | None:
    """Return what makes this run again on the task of ``settings``, or None if no settings do.

    That is so for a run of a user's model whose code has changed since, or is not there.
    """
    likeliest = recipe_of(run.setup)
    for recipe in sorted(RECIPES, key=lambda name: name != likeliest):
        with suppress(ExplorerError):
            changes = _changes_for(run, recipe, settings)
            if settings.for_earlier_run(changes).setups()[0] == run.setup:
                stopped_at = run.steps if run.stopped else None
                paused_at = None if is_over(run) else run.steps
                return EarlierRun(settings=changes, colour=colour, stopped_at=stopped_at, paused_at=paused_at)
    return None


def _changes_for(run: Run, recipe: str, settings: Settings) -> dict[Any, Any]:
    """Return the settings that lead from a recipe to the run, apart from those that have their defaults."""
    setup = run.setup
    values: dict[str, Any] = {
        "recipe": recipe,
        "model": setup.model,
        "norm": setup.norm,
        "loops": setup.self_loops,
        "train_remedy": setup.remedy,
        "seed": run.seed,
        "fold": TaskId.parse(run.fingerprint).fold + 1,
    }
    if setup.pooling:
        values["pooling"] = setup.pooling
    unchanged = settings.for_earlier_run(values).setups()[0]
    for name in _OVERRIDES:
        if getattr(setup, name) != getattr(unchanged, name):
            values[name] = getattr(setup, name)
    if isinstance(setup, UserSetup):
        values |= setup.arguments
    if setup.fan_out:
        # A sampled run may have been lengthened, and is not lengthened again once its steps are given.
        values |= {"fan_out": format_fan_out(setup.fan_out), "batch_size": setup.batch_size}
        values["steps"] = setup.steps
    return {name: value for name, value in values.items() if value != Settings.model_fields[name].default}


def has_large_earlier_run(context: ViewContext[Settings]) -> bool:
    """Return whether one of the scene's earlier runs is so large that only a user should start it."""
    for record in context.settings.plotted.earlier:
        try:
            earlier = _context_of(record, context)
            if memory.is_large(training_bytes(task_of(earlier), earlier.settings.setups())):
                return True
        except ExplorerError:
            continue  # `replay_earlier_runs` reports it.
    return False


def replay_earlier_runs(context: ViewContext[Settings], known: Sequence[Run] = ()) -> Iterator[Replay | None]:
    """Train the scene's earlier runs in turn. Yield each as it ends, and None after each step meanwhile.

    A run that is among the ``known`` ones is not trained again.
    """
    fingerprint = task_of(context).fingerprint
    comparable = [run for run in known if is_comparable(run, fingerprint)]
    for record in context.settings.plotted.earlier:
        same = [run for run in comparable if record_of(run, record.colour, context.settings) == record]
        if same:
            yield Replay(record, same[0])
            continue
        try:
            for run in _train(record, context):
                last = run
                yield None
        except ExplorerError as error:
            yield Replay(record, None, _("One of this scene's runs is left out: {reason}", reason=error))
        else:
            # A problem with the GPU is told of once, by the scene's own run.
            yield Replay(record, replace(last, gpu_problem=None))


def train_until(
    context: ViewContext[Settings], stop_step: int | None
) -> Generator[tuple[Run, ...], None, None]:
    """Yield the runs that the settings describe after each step, and at last with their test."""
    from gcn_core.learning.live import live_training  # It imports torch, which takes seconds.

    settings = context.settings
    last_step = math.inf if stop_step is None else stop_step
    return live_training(
        task_of(context), settings.setups(), settings.seed, settings.device, lambda: last_step
    )


def _context_of(record: EarlierRun, context: ViewContext[Settings]) -> ViewContext[Settings]:
    return replace(context, settings=context.settings.for_earlier_run(record.settings))


def _train(record: EarlierRun, scene_context: ViewContext[Settings]) -> Iterator[Run]:
    """Yield the run after each step, up to where the record has it."""
    with closing(train_until(_context_of(record, scene_context), record.stopped_at)) as reports:
        for (run,) in reports:
            yield run
            if run.steps == record.paused_at:
                return
