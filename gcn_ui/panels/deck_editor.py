"""A deck's scenes as thumbnails, the fields of the selected one, and the bar for changing its picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from gcn_core.export.slides.thumbnails import thumbnail_key
from gcn_core.learning.user_models.model_files import current_version
from gcn_core.lessons.catalogue import view_title
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.scenes import TEXT_PAGE, Scene
from gcn_core.text.translation import _
from gcn_ui import controls, scene_text
from gcn_ui.components import mount
from gcn_ui.panels import job_progress, scene_figures, scene_writing, slide_review
from gcn_ui.session import Session

#: The heights of text areas, in pixels.
_SHORT_TEXT_HEIGHT = 68
_LONG_TEXT_HEIGHT = 150
#: The width in pixels of the menus beside the text.
_MENU_COLUMN_WIDTH = 130


def show_scenes(session: Session) -> None:
    """Draw the thumbnails on the left, and the selected scene's fields on the right."""
    decks = session.tab_state.decks
    version = session.field_version("scenes", (decks.entry_id, decks.deck.scenes))
    left, right = st.columns([0.56, 0.44], gap="small")
    with left:
        _show_thumbnails(session, version)
    with right, st.container(key="scene", gap="xsmall"):
        if decks.deck.scenes:
            _SceneForm(session, decks.selected, version).show()


def add_text_scene(session: Session) -> None:
    """Insert a scene without a picture after the selected one."""
    decks = session.tab_state.decks
    decks.add_scene(Scene(TEXT_PAGE), decks.selected + 1)


def show_revision_bar(session: Session) -> None:
    """Draw the bar with Save and Cancel while the user is changing the picture of a deck's scene."""
    revision = session.tab_state.revision
    if revision is None:
        return
    number = revision.index + 1
    title = _scene_title(revision.scene)
    if revision.is_answer:
        prompt = _(
            "Set up the picture that answers scene {number}, then save it: {title}",
            number=number,
            title=title,
        )
    else:
        prompt = _(
            "Set up the picture for scene {number} on any page, then save it: {title}",
            number=number,
            title=title,
        )
    end_revision = session.tab_state.end_revision
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="revision"):
        st.text(prompt, width="stretch")
        controls.button(_("Save to the deck"), partial(end_revision, keep=True), once="keep", type="primary")
        controls.button(_("Cancel"), partial(end_revision, keep=False), once="drop")


def _scene_title(scene: Scene) -> str:
    if scene.title:
        return scene.title
    if scene.page == TEXT_PAGE:
        return _("Text")
    return view_title(scene.page, scene.settings)


def _states_by_label(scene: Scene, number: int) -> dict[str, Scene]:
    """Return the scene as it opens and, if it has a reveal, as it looks afterwards."""
    states = {f"{number} · {_scene_title(scene)}": scene}
    if scene.reveal:
        answer = replace(scene.with_reveal_applied(), question="", reveal={}, task="", afterword="")
        states[_("Answer of {number}", number=number)] = answer
    return states


def _show_thumbnails(session: Session, version: str) -> None:
    """Draw the list of scenes, and send the browser the thumbnails that are ready."""
    decks = session.tab_state.decks
    cards = []
    scenes_by_key = {}
    for index, scene in enumerate(decks.deck.scenes):
        for label, state in _states_by_label(scene, index + 1).items():
            if state.page == TEXT_PAGE:
                key = ""
                html = scene_text.thumbnail_html(state)
            else:
                # The browser keeps a thumbnail, which must not outlast the code of a user's model.
                key = thumbnail_key(state) + current_version(state.settings.model)
                html = ""
                scenes_by_key[key] = state
            cards.append({"index": index, "key": key, "label": label, "html": html})

    thumbnails = session.thumbnails
    thumbnails.request(scenes_by_key)
    # This is read before the queue is emptied, so that a thumbnail which arrives in between is not missed.
    is_busy = thumbnails.busy
    while thumbnails.ready:
        key, boxes = thumbnails.ready.popleft()
        session.send(thumbnail=key, boxes=boxes)
    slide_review.add_to_cards(session, cards)
    mount("scene_list", {"cards": cards, "selected": decks.selected, "version": version})
    if is_busy:
        job_progress.rerun_when(lambda: bool(thumbnails.ready) or not thumbnails.busy, delay=1)


@dataclass(frozen=True)
class _SceneForm:
    """The buttons and fields of the scene at ``index``.

    Their keys hold the deck's ``version``. Typing keeps that, and any other change of the deck makes a new
    one. So a late click on a button from before such a change does nothing.
    """

    session: Session
    index: int
    version: str

    @property
    def scene(self) -> Scene:
        """The scene as it is now, with any text that has been typed since the form was drawn."""
        return self.session.tab_state.decks.deck.scenes[self.index]

    @property
    def has_picture(self) -> bool:
        return self.scene.page != TEXT_PAGE

    def show(self) -> None:
        with st.container(horizontal=True, gap="xsmall"):
            self._show_scene_buttons()
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
            self._line_field(_("Title of scene {number}", number=self.index + 1), "title")
            if self.has_picture:
                self._button(_("Edit the picture"), "edit", self.session.tab_state.start_revision)
                scene_figures.show_menu(self.session, self.index, self._key("figures"), self._run_if_current)
        self._show_text_and_image()
        scene_writing.show_problems(self.scene)
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
            self._line_field(_("Question for the audience"), "question")
            self._show_reveal_buttons()
        with st.container(horizontal=True, gap="xsmall"):
            self._text_area(_("Answer in words"), "afterword", _SHORT_TEXT_HEIGHT)
            self._text_area(_("Speaker's notes"), "notes", _SHORT_TEXT_HEIGHT)
        if self.has_picture:
            self._show_task_menu()

    def _show_text_and_image(self) -> None:
        markdown_help = scene_writing.markdown_help()
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
            if self.has_picture:
                self._text_area(_("Text beside the picture"), "text", _SHORT_TEXT_HEIGHT, markdown_help)
            else:
                self._text_area(_("Text"), "text", _LONG_TEXT_HEIGHT, markdown_help)
            with st.container(width=_MENU_COLUMN_WIDTH, gap="xxsmall"):
                scene_writing.show_preview(self.scene)
                scene_writing.show_image_menu(
                    self.session, self.index, self._key("image"), self._run_if_current
                )

    def _show_scene_buttons(self) -> None:
        tab_state = self.session.tab_state
        decks = tab_state.decks
        index = self.index
        count = len(decks.deck.scenes)
        others = [other for other in range(count) if other != index]
        self._button(_("Earlier"), "up", partial(decks.move, index, index - 1), disabled=index == 0)
        self._button(_("Later"), "down", partial(decks.move, index, index + 1), disabled=index == count - 1)
        self._button(_("Copy"), "copy", lambda: decks.add_scene(self.scene, index + 1))
        self._button(_("Delete"), "delete", partial(decks.reorder, others))
        self._button(_("Present from here"), "present", partial(tab_state.present, decks.entry_id, index))

    def _show_reveal_buttons(self) -> None:
        tab_state = self.session.tab_state

        def remove_reveal() -> None:
            tab_state.decks.replace_scene(self.index, replace(self.scene, reveal={}))

        if self.has_picture:
            label = _("Edit the reveal") if self.scene.reveal else _("Add a reveal")
            hint = _(
                "A reveal is a change to the picture, such as another setting. "
                "In a talk it appears at the next key press, as the answer to your question."
            )
            self._button(label, "reveal", partial(tab_state.start_revision, answer=True), help=hint)
        if self.scene.reveal and not self.scene.task:
            self._button(_("Remove it"), "unreveal", remove_reveal)

    def _show_task_menu(self) -> None:
        decks = self.session.tab_state.decks
        titles = {"": _("None")} | {name: _(task.title) for name, task in TASKS.items()}

        def set_task(name: str) -> None:
            self._run_if_current(partial(decks.set_task, self.index, name))

        st.selectbox(
            _("Exercise that the app marks"),
            list(titles),
            index=list(titles).index(self.scene.task),
            format_func=titles.__getitem__,
            key=controls.watch_field(self._key("task"), self.scene.task, set_task),
            help=_(
                "An exercise turns the scene into a step of a course. "
                "It replaces the picture with the view of the same graph that the exercise needs."
            ),
        )

    def _key(self, name: str) -> str:
        return f"{name}-{self.index}-{self.version}"

    def _button(self, label: str, name: str, action: Callable[[], object], **options: Any) -> None:
        controls.button(label, partial(self._run_if_current, action), once=self._key(name), **options)

    def _line_field(self, label: str, field: str) -> None:
        st.text_input(
            label, getattr(self.scene, field), key=self._watch_text(field), live=True, autocomplete="off"
        )

    def _text_area(self, label: str, field: str, height: int, tooltip: str | None = None) -> None:
        st.text_area(label, getattr(self.scene, field), height, key=self._watch_text(field), help=tooltip)

    def _watch_text(self, field: str) -> str:
        """Have what is typed written into this field of the scene, and return the widget's key."""
        decks = self.session.tab_state.decks

        def set_text(text: str) -> None:
            self._run_if_current(partial(decks.set_text, self.index, field, text), typed=True)

        return controls.watch_field(self._key(field), getattr(self.scene, field), set_text)

    def _run_if_current(self, action: Callable[[], object], typed: bool = False) -> None:
        """Run an action unless the deck has changed since the form was drawn. Typing keeps the version."""
        session = self.session
        decks = session.tab_state.decks
        if session.is_current_version("scenes", (decks.entry_id, decks.deck.scenes), self.version):
            session.attempt(action)
            session.field_version("scenes", (decks.entry_id, decks.deck.scenes), typed=typed)
