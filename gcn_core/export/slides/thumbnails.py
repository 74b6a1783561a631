"""Small pictures of scenes and reviews of their slides, computed in the background.

The browser paints the pictures and keeps them.
"""

import hashlib
import logging
from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace

from gcn_core.export.slides import web
from gcn_core.export.slides.plan import Slide, opening_slide
from gcn_core.export.slides.review import Review, review_scene
from gcn_core.export.staging import needs_training, trains_large_model
from gcn_core.export.tasks import ExportProgress
from gcn_core.graphs.graph import graph_cache_key
from gcn_core.runtime.cache import array_digest
from gcn_core.runtime.jobs import Job
from gcn_core.runtime.memory import Cancelled
from gcn_core.state.scenes import Scene
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _

#: A picture that has failed this often is left blank until the user comes back to the page.
_MAX_ATTEMPTS = 3


def thumbnail_key(scene: Scene) -> str:
    """Return a hash of all that a scene's thumbnail shows. The scene's own text does not change it."""
    graph = graph_cache_key(scene.own) if scene.own else None
    positions = array_digest(scene.positions)
    picture = (
        scene.page,
        scene.settings,
        graph,
        positions,
        scene.has_answer,
        sorted(scene.reveal),
        scene.task,
    )
    return _digest(picture)


def review_key(scene: Scene) -> str:
    """Return a hash of all that decides how a scene's slides are laid out."""
    words = (scene.title, scene.text, scene.question, scene.afterword)
    image = scene.picture and (scene.picture.width, scene.picture.height)
    return _digest((thumbnail_key(scene), words, image, dict(scene.reveal)))


def _digest(parts: object) -> str:
    description = repr((parts, current_language.get().code))
    return hashlib.sha256(description.encode()).hexdigest()[:16]


class Thumbnails:
    """One tab's queue of thumbnails and reviews, which a background job works through."""

    def __init__(self) -> None:
        #: Pairs of a key and its picture as JSON, until the page takes them.
        self.ready: deque[tuple[str, str]] = deque()
        #: The finished reviews of the scenes that were last asked for, by key.
        self.reviews: dict[str, Review] = {}
        self._to_review: Mapping[str, Scene] = {}
        self._finished: set[str] = set()
        self._failures: Counter[str] = Counter()
        self._requested: Mapping[str, Scene] = {}
        self._job: Job[object] | None = None

    @property
    def busy(self) -> bool:
        """Whether the job is still at work."""
        return self._job is not None and not self._job.done

    def request(self, scenes: Mapping[str, Scene]) -> None:
        """Ask for these scenes' thumbnails, by key, in place of all that were asked for before."""
        self._requested = dict(scenes)
        self._start_if_needed()

    def request_reviews(self, scenes: Mapping[str, Scene]) -> None:
        """Ask for these scenes' reviews, by key, in place of all that were asked for before."""
        self._to_review = dict(scenes)
        for key in [key for key in list(self.reviews) if key not in scenes]:
            del self.reviews[key]
        self._start_if_needed()

    def _start_if_needed(self) -> None:
        if not self.busy and self._next_missing():
            self._job = Job(self._work())
            self._job.play()

    def stop(self) -> None:
        """Cancel the job. Thumbnails that have failed are tried again on the next request."""
        self._failures.clear()
        if self._job is not None:
            self._job.cancel()

    def _next_missing(self) -> tuple[str, Scene] | None:
        """Return the key and the scene to work on next. Those that must train, or have failed, come last."""
        missing = [
            (key, scene)
            for key, scene in (*self._requested.items(), *self._to_review.items())
            if key not in self._finished and key not in self.reviews and self._failures[key] < _MAX_ATTEMPTS
        ]
        return min(missing, key=lambda item: (self._failures[item[0]], needs_training(item[1])), default=None)

    def _work(self) -> Iterator[object]:
        for key, scene in iter(self._next_missing, None):
            try:
                if key in self._requested:
                    self.ready.append((key, (yield from _compute_thumbnail(scene))))
                    self._finished.add(key)
                elif key in self._to_review:
                    self.reviews[key] = yield from _compute_review(scene)
            except Cancelled:
                return
            except Exception:
                logging.getLogger(__name__).exception("A thumbnail or a review failed")
                self._failures[key] += 1


def _compute_review(scene: Scene) -> Generator[ExportProgress, None, Review]:
    if trains_large_model(scene) or trains_large_model(scene.with_reveal_applied()):
        return Review(omissions=(_("This model is too large to check its slide before the export."),))
    return (yield from review_scene(scene))


def _compute_thumbnail(scene: Scene) -> Generator[ExportProgress, None, str]:
    """Return a slide, as JSON, with only the scene's figures, or with its remarks if it has none."""
    if trains_large_model(scene):
        return web.slide_json(Slide(remarks=_("This model is too large to train for a thumbnail.")))
    slide, _context = yield from opening_slide(scene, ExportProgress(0))
    if not slide.rows:
        return web.slide_json(Slide(remarks=slide.remarks))
    rows = []
    for row in slide.rows:
        rows.append([replace(figure, hides_caption=True) for figure in row])
    return web.slide_json(Slide(rows=rows))
