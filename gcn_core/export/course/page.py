"""Prepares a course's steps within a limit on size and one on work, and writes them into one web page."""

import hashlib
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import orjson
from markupsafe import Markup

from gcn_core.errors import ExplorerError
from gcn_core.export.course.steps import Step
from gcn_core.export.neighbours import FRAME_SETTINGS, Ring
from gcn_core.export.tasks import ExportProgress, ExportTask, slugify
from gcn_core.export.templates import CSS_COLOURS, bundle_scripts, pack_text, packed_plotly, render_template
from gcn_core.figures import theme
from gcn_core.lessons.questions.prepared_keys import Json
from gcn_core.paths import ASSETS
from gcn_core.state.scenes import Deck, Scene
from gcn_core.text.characters import to_printable
from gcn_core.text.metrics import font_face_css
from gcn_core.text.translation import _, ngettext

MAX_MEGABYTES = 25
#: The most work that goes into neighbours, in the units of `work_to_build`. It is a few minutes' worth.
MAX_WORK = 1_000_000_000
#: The scripts that mark a reply, and all scripts of the page, each after those that it imports.
MARKING_SCRIPTS = ("sentences", "typed_numbers", "typed_replies", "typed_matrices", "marking")
_SCRIPTS = (
    *("colours", "font_sizes", "player", "plot", "notebook_plotly", "clicks", "neighbours"),
    *MARKING_SCRIPTS,
    *("course_progress", "course_step", "course_figures", "course_switches", "course_task", "course"),
)
_STYLE_SHEETS = ("style.css", "course.css")
#: The element around a pack takes at most this many bytes.
_BYTES_AROUND_PACK = 64
#: The share of an export that goes into the steps' own views, with their trainings.
_CENTRE_SHARE = 0.2


@dataclass(frozen=True)
class CoursePage:
    """A course's page, and the numbers of the steps that lack some switches or clicks."""

    html: bytes
    reduced_steps: Sequence[int]


def is_course(deck: Deck) -> bool:
    """Return whether the deck sets any task, so that its web page is a course and not a slide show."""
    return any(scene.task for scene in deck.scenes)


def export_course(deck: Deck, name: str = "") -> ExportTask:
    """Export a deck as a course in one file. ``name`` is that of a built-in deck, if this is one."""
    page = yield from build_course_page(deck, name)
    if page.reduced_steps:
        notice = ngettext(
            "To keep the file under {size} MB and its export short, {n} step has fewer switches or clicks "
            "than in the app. Its question is marked as usual.",
            "To keep the file under {size} MB and its export short, {n} steps have fewer switches or clicks "
            "than in the app. Their questions are marked as usual.",
            len(page.reduced_steps),
            size=MAX_MEGABYTES,
        )
        yield ExportProgress(1, notice=notice)
    return {f"{slugify(deck.title) or 'course'}.html": page.html}


def build_course_page(
    deck: Deck, name: str = "", max_work: int = MAX_WORK
) -> Generator[ExportProgress, None, CoursePage]:
    """Prepare every step's own views, and then as many rings of neighbours as the limits allow.

    Raises
    ------
    ExplorerError
        If the steps do not fit into the file even without any neighbours.
    """
    outline = _outline(deck, name)
    packs = _Packs(room=MAX_MEGABYTES * 10**6 - len(_render(deck, outline, [])))
    steps = [Step(scene) for scene in deck.scenes]
    for index, step in enumerate(steps):
        status = _("Preparing step {number} of {all}", number=index + 1, all=len(steps))
        pack = yield from step.prepare_centre(ExportProgress(_CENTRE_SHARE * index / len(steps), status))
        if not packs.add(index, pack):
            raise ExplorerError(
                _(
                    "This course does not fit into one file of {size} MB: the file is full at step {number} "
                    "of {all}. Split the deck there, or use fewer pictures and trainings.",
                    size=MAX_MEGABYTES,
                    number=index + 1,
                    all=len(steps),
                )
            )
    reduced = yield from _prepare_rings(steps, packs, max_work)
    return CoursePage(_render(deck, outline, packs.texts), sorted(index + 1 for index in reduced))


class _Packs:
    """The steps' packs, compressed, and the bytes that are left for more."""

    def __init__(self, room: int) -> None:
        self._room = room
        #: Each pack with the index of its step.
        self.texts: list[tuple[int, str]] = []

    def add(self, index: int, pack: Json) -> bool:
        """Add a step's pack, or return False if there is no room for it."""
        text = pack_text(orjson.dumps(pack))
        size = len(text) + _BYTES_AROUND_PACK
        if size > self._room:
            return False
        self._room -= size
        self.texts.append((index, text))
        return True


def _prepare_rings(
    steps: Sequence[Step], packs: _Packs, max_work: int
) -> Generator[ExportProgress, None, set[int]]:
    """Add the rings that fit, and return the indices of the steps that lack some."""
    plan, reduced = _plan_rings(steps, max_work)
    total_work = sum(steps[index].work_for(ring) for ring, index in plan)
    done_work = 0
    full_ring = None
    # A later pack refers to the pieces of the earlier ones, so a step cannot go on after losing a pack.
    stopped = set()
    for ring, index in plan:
        # The steps that follow in a ring are larger, so none is tried once one has not fitted.
        if ring is full_ring or index in stopped:
            stopped.add(index)
            continue
        status = _("Preparing the switches and clicks of step {number}", number=index + 1)
        preparation = steps[index].prepare_ring(ring)
        try:
            while True:
                done_work += next(preparation)
                yield ExportProgress(_CENTRE_SHARE + (1 - _CENTRE_SHARE) * done_work / total_work, status)
        except StopIteration as end:
            if not packs.add(index, end.value):
                stopped.add(index)
                full_ring = ring
    return reduced | stopped


def _plan_rings(steps: Sequence[Step], max_work: int) -> tuple[list[tuple[Ring, int]], set[int]]:
    """Return each ring to prepare with its step's index, and the indices of the steps that will lack some.

    Every step gets its nearer rings before any gets a further one. Within a ring, the cheapest come first.
    """
    plan = []
    reduced = set()
    for ring in (Ring.SWITCHES, Ring.CLICKS, Ring.SWITCHED_CLICKS):
        for work, index in sorted((step.work_for(ring), index) for index, step in enumerate(steps)):
            if work > max_work or index in reduced:
                reduced.add(index)
            elif work:
                plan.append((ring, index))
                max_work -= work
    return plan, reduced


def _outline(deck: Deck, name: str) -> Json:
    """Return what the page needs before it unpacks a step.

    Progress is kept by course and step. A built-in course goes by its name, which is the same in every
    language. Any other goes by its title, and since two may share a title and their steps' ids, a step then
    also goes by what it asks.
    """
    steps = []
    for scene in deck.scenes:
        step_id = scene.id if name else f"{scene.id}-{_digest(_question_identity(scene))}"
        steps.append({"id": step_id, "title": to_printable(scene.title), "hasTask": bool(scene.task)})
    course_id = _digest(["built-in", name] if name else ["own", deck.title])
    return {"id": course_id, "steps": steps, "frameSettings": sorted(FRAME_SETTINGS)}


def _question_identity(scene: Scene) -> object:
    settings = scene.with_reveal_applied().settings
    chosen = settings.model_dump(exclude_defaults=True, exclude={"figures", "chart_states"})
    return scene.task, chosen, scene.own.fingerprint if scene.own else ""


def _digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def _render(deck: Deck, outline: Json, packs: Sequence[tuple[int, str]]) -> bytes:
    styles = [font_face_css(), *((ASSETS / name).read_text(encoding="utf-8") for name in _STYLE_SHEETS)]
    html = render_template(
        "course.html",
        title=to_printable(deck.title),
        outline=outline,
        packs=packs,
        packed_plotly=packed_plotly(),
        styles=Markup("\n".join(styles)),
        colours=CSS_COLOURS | {"highlight": theme.HIGHLIGHT},
        font=Markup(theme.FONT),
        scripts=bundle_scripts(*_SCRIPTS),
        needs_scripts=_(
            "This course needs a browser that runs JavaScript. If you see only a preview of the file, open "
            "it in a browser, or ask for a link to it."
        ),
    )
    return html.encode()
