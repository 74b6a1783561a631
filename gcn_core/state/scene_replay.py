"""Brings a scene's runs back onto the chart of a page, by training them in the background."""

from collections import deque
from collections.abc import Iterator, Sequence

from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.run_log import RunLog
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime.jobs import Job
from gcn_core.state.scene_runs import Replay, has_large_earlier_run, replay_earlier_runs
from gcn_core.state.training import Training


class SceneReplay:
    """The runs that the setting ``plotted_runs`` asks for, on their way into a run log.

    Parameters
    ----------
    context
        The scene.
    training
        The training that the scene's other settings describe.
    known
        The runs that the log has already.

    Attributes
    ----------
    missing
        The earlier runs that are not in the log: yet to be trained, or impossible to train here.
    problems
        Why those cannot be trained.
    is_large
        Whether one of them is so large that only a user should start it.
    job
        Trains the earlier runs. It waits until it is played.
    """

    def __init__(self, context: ViewContext[Settings], training: Training, known: Sequence[Run]) -> None:
        self.plotted = context.settings.plotted
        self.fingerprint = task_of(context).fingerprint
        self.training = training
        self.missing = list(self.plotted.earlier)
        self.problems: list[str] = []
        self.is_large = has_large_earlier_run(context)
        self.job = Job(self._train(context, known))
        self._ended: deque[Replay] = deque()
        self._has_own_runs = False

    def deliver(self, run_log: RunLog) -> None:
        """Put into the log, in the scene's colours, the runs that have become available."""
        own_runs = self.training.latest
        if own_runs and not self._has_own_runs:
            self._has_own_runs = True
            for run, colour in zip(own_runs, self.plotted.own_colours(len(own_runs)), strict=True):
                run_log.adopt(run, colour)
        while self._ended:
            record, earlier_run, problem = self._ended.popleft()
            if earlier_run is None:
                self.problems.append(problem)
            else:
                run_log.adopt(earlier_run, record.colour)
                self.missing.remove(record)

    def _train(self, context: ViewContext[Settings], known: Sequence[Run]) -> Iterator[None]:
        for replay in replay_earlier_runs(context, known):
            if replay is not None:
                self._ended.append(replay)
            yield None
