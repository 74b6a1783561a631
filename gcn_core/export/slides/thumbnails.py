"""Small pictures of scenes, computed in the background. The browser paints them and keeps them."""

import hashlib
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace

from gcn_core.export.making import Progress
from gcn_core.export.slides import web
from gcn_core.export.slides.plan import Slide, first_sight, waits
from gcn_core.graphs.graph import exactly
from gcn_core.runtime.jobs import Job
from gcn_core.runtime.memo import digest
from gcn_core.state.scenes import Scene
from gcn_core.text.languages import spoken


def picture_key(scene: Scene) -> str:
    """The same for two scenes that differ only in their own words."""
    places = digest(scene.positions)
    parts = scene.page, scene.settings, scene.own and exactly(scene.own), places, scene.asks, waits(scene)
    return hashlib.sha256(repr((parts, spoken.get().code)).encode()).hexdigest()[:16]


class Thumbnails:
    def __init__(self) -> None:
        #: Keys with their pictures, until they are taken.
        self.ready: deque[tuple[str, str]] = deque()
        self._made: set[str] = set()
        self._wanted: Mapping[str, Scene] = {}
        self._job: Job[object] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._job.done

    def want(self, scenes: Mapping[str, Scene]) -> None:
        """By their keys, and in place of all that was wanted before. Those that must train come last."""
        self._wanted = dict(sorted(scenes.items(), key=lambda item: item[1].page == "train"))
        if not self.busy and scenes.keys() - self._made:
            self._job = Job(self._work())
            self._job.play()

    def stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _work(self) -> Iterator[object]:
        while missing := [item for item in self._wanted.items() if item[0] not in self._made]:
            key, scene = missing[0]
            try:
                slide, _subject = yield from first_sight(scene, Progress(0))
            except Exception:
                self._made.add(key)  # or it would be tried for ever
                raise
            rows = [[replace(figure, is_mute=True) for figure in row] for row in slide.rows]
            bare = Slide(rows=rows) if rows else Slide(text=slide.remarks)
            self.ready.append((key, web.picture(bare)))
            self._made.add(key)
