"""What a scene holds back until its answer is revealed. Talks, slides and offline courses all follow this.

The picture that the lecturer chose stays. Whatever the app says about it goes, since any computed sentence
may look ahead to the answer.
"""

from dataclasses import replace
from functools import partial

from gcn_core.figures.conclusions import hide_conclusion
from gcn_core.lessons.catalogue import Settings, view_needs
from gcn_core.lessons.common.chart_copies import with_each_chart, with_figure
from gcn_core.lessons.common.specs import TrainingMode
from gcn_core.lessons.common.view import Chart, View
from gcn_core.state.scenes import Scene


def trains_live(scene: Scene) -> bool:
    """Return whether the scene's view shows a training step by step."""
    return view_needs(scene.page, scene.settings).training is TrainingMode.LIVE


def answer_is_training(scene: Scene) -> bool:
    """Return whether the scene's question is answered by a training, which must then not have run yet."""
    return scene.has_answer and trains_live(scene) and not _reveal_changes_picture(scene)


def task_replaces_captions(scene: Scene) -> bool:
    """Return whether a task's words stand in place of captions. They cannot say how a training has gone."""
    return bool(scene.task) and not view_needs(scene.page, scene.settings).captions


def before_answer(view: View, scene: Scene) -> View:
    """Return a view of the scene as it is shown while the scene's question is open.

    - The view's answer, notes, small print and captions are left out.
    - So are the parts of figures that `mark_conclusion` has marked, and no animation starts by itself.
    - Without a reveal that changes it, the picture itself holds the answer. The frames then lose their
      captions too, an animation that the scene has at its end stands at its start, and outcomes are hidden.
    - A training that is the answer has not begun, so its answer and notes only describe the task, and stay.
    - If the reveal leads to another training, the first one is what the question is about, and all stays.
    - Any other task has settings that keep its answer off the picture, and loses only the view's answer.

    A view without figures only says why it has none, and is returned as it is. So is that of a scene
    which asks nothing.
    """
    if not scene.has_answer or not view.rows or _reveals_another_training(scene):
        return view
    conceal_chart = partial(_conceal_chart, scene=scene)
    if answer_is_training(scene):
        return with_each_chart(view, conceal_chart)
    if scene.task:
        return replace(view, answer="")
    return replace(with_each_chart(view, conceal_chart), answer="", notes=[], footnotes=[])


def _reveal_changes_picture(scene: Scene) -> bool:
    """Return whether the reveal does more than choose among the figures."""
    return bool(scene.reveal.keys() - {"figures"})


def _reveals_another_training(scene: Scene) -> bool:
    return trains_live(scene) and bool(scene.reveal.keys() - Settings.display_fields())


def _conceal_chart(chart: Chart, scene: Scene) -> Chart:
    figure = chart.figure
    meta = figure["layout"]["meta"]
    hide_conclusion(figure)
    meta.pop("autoplay", None)
    if not _reveal_changes_picture(scene):
        hide_conclusion(figure, "outcome")
        for frame in meta["frames"]:
            frame["caption"] = ""
        # A training has frames only if the presenter has run it by hand, in order to show it.
        if chart.frame_index(scene.settings) == chart.n_frames - 1 and not answer_is_training(scene):
            del figure["frames"][1:]
            del meta["frames"][1:]
    concealed = with_figure(chart, figure)
    concealed.caption = ""
    return concealed
