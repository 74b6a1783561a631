"""Every figure of a deck, as files."""

import io
import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gcn_core.errors import ExplorerError
from gcn_core.export import offline
from gcn_core.export.charts import Request, printed
from gcn_core.export.printing import SIZES
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train.ledger import Ledger
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.translation import _, ngettext


def slug(text: str) -> str:
    """Fit for a file's name on every system."""
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")[:48].strip("-")


def view_of(scene: Scene, earlier: Sequence[Run] = ()) -> tuple[View, Subject[Settings]]:
    """The scene as it ends up: with its model trained, if it shows one, beside earlier runs on its graph."""
    subject = scene.subject()
    settings = subject.settings
    if subject.graph.classes and (
        scene.page == "train" or (scene.page, settings.source) == ("depth", "trained")
    ):
        from gcn_core.learning.live import live_training

        steps = live_training(subject.graph, settings.setups(), settings.seed, settings.device)
        latest, ledger = deque(steps, maxlen=1)[0], Ledger()
        ledger.note([*earlier, *latest])
        runs, colours = ledger.beside(latest)
        subject = replace(subject, runs=runs, colours=colours)
    return build_view(scene.page, subject), subject


def deck_files(deck: Deck, kind: str, size: str, tell: Callable[[str], None]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. A scene with a question comes twice: before and after the answer."""
    names, figures = [], []
    for number, scene in enumerate(deck.scenes, 1):
        states = {"": scene}
        if scene.reveal:
            states["-answer"] = replace(scene, settings=scene.settings.changed(scene.reveal))
        earlier: Sequence[Run] = ()
        for suffix, state in states.items():
            view, subject = view_of(state, earlier)
            earlier = subject.runs
            if subject.note:
                tell(_("Scene {number}: {note}", number=number, note=subject.note))
            shown = view.projected(subject.settings.figures) if subject.settings.figures else view
            for chart in shown.charts if subject.graph.n_nodes else ():
                names.append(f"{number:02}-{slug(scene.title) or scene.page}{suffix}-{chart.name}.{kind}")
                # A scene that waits at its first frame to be played is shown as it ends.
                frame = chart.frame(subject.settings) or max(chart.n_frames - 1, 0)
                figures.append(printed(chart, Request(kind, size, frame)))
    if not figures:
        raise ExplorerError(_("This deck has no figures."))
    tell(ngettext("Rendering {n} figure", "Rendering {n} figures", len(figures)))
    yield from zip(names, offline.render(figures, kind, SIZES[size][kind != "png"]), strict=True)


def deck_zip(deck: Deck, kind: str, size: str, tell: Callable[[str], None]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in deck_files(deck, kind, size, tell):
            archive.writestr(name, content)
    return buffer.getvalue()
