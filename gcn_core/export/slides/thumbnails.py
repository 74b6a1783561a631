"""Small pictures of scenes, computed in the background. The browser paints them and keeps them."""

import hashlib
import logging
from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace

from gcn_core.export.slides import web
from gcn_core.export.slides.plan import Slide, answer_is_training, opening_slide
from gcn_core.export.staging import trains_large_model
from gcn_core.export.tasks import ExportProgress
from gcn_core.graphs.graph import graph_cache_key
from gcn_core.runtime.cache import array_digest
from gcn_core.runtime.jobs import Job
from gcn_core.runtime.memory import Cancelled
from gcn_core.state.scenes import Scene
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _

#: A picture that has failed so often is left blank until the user comes back to the page.
_MAX_ATTEMPTS = 3


def thumbnail_key(scene: Scene) -> str:
    """The same for two scenes that differ only in their own words."""
    places = array_digest(scene.positions)
    parts = (
        scene.page,
        scene.settings,
        scene.own and graph_cache_key(scene.own),
        places,
        scene.has_answer,
        answer_is_training(scene),
    )
    return hashlib.sha256(repr((parts, current_language.get().code)).encode()).hexdigest()[:16]


class Thumbnails:
    def __init__(self) -> None:
        #: Keys with their pictures, until they are taken.
        self.ready: deque[tuple[str, str]] = deque()
        self._made: set[str] = set()
        self._failures: Counter[str] = Counter()
        self._wanted: Mapping[str, Scene] = {}
        self._job: Job[object] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._job.done

    def request(self, scenes: Mapping[str, Scene]) -> None:
        """By their keys, and in place of all that was wanted before. Those that must train come last."""
        self._wanted = dict(sorted(scenes.items(), key=lambda item: item[1].page == "train"))
        if not self.busy and self._missing():
            self._job = Job(self._work())
            self._job.play()

    def stop(self) -> None:
        self._failures.clear()
        if self._job is not None:
            self._job.cancel()

    def _missing(self) -> list[tuple[str, Scene]]:
        """The pictures that are still to be made. Those that have failed come after the others."""
        missing = [
            (key, scene)
            for key, scene in self._wanted.items()
            if key not in self._made and self._failures[key] < _MAX_ATTEMPTS
        ]
        return sorted(missing, key=lambda item: self._failures[item[0]])

    def _work(self) -> Iterator[object]:
        while missing := self._missing():
            key, scene = missing[0]
            try:
                picture = yield from _picture(scene)
            except Cancelled:
                return
            except Exception:
                logging.getLogger(__name__).exception("A thumbnail failed")
                self._failures[key] += 1
            else:
                self.ready.append((key, picture))
                self._made.add(key)


def _picture(scene: Scene) -> Generator[ExportProgress, None, str]:
    if trains_large_model(scene):
        return web.slide_json(Slide(text=_("This model is too large to train for a thumbnail.")))
    slide, _subject = yield from opening_slide(scene, ExportProgress(0))
    rows = [[replace(figure, is_mute=True) for figure in row] for row in slide.rows]
    return web.slide_json(Slide(rows=rows) if rows else Slide(text=slide.remarks))
