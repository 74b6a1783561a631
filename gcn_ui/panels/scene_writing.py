"""The parts of the deck editor for a scene's Markdown and image: help, errors, a preview and the upload."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gcn_core.files.pictures import MAX_UPLOAD_MEGABYTES, import_picture
from gcn_core.state.scenes import MARKDOWN_FIELDS, Scene
from gcn_core.text.translation import _
from gcn_ui import controls, frame, scene_text
from gcn_ui.session import Session

_IMAGE_MENU_WIDTH = 340
_PREVIEW_WIDTH = 480

#: Runs an action on the deck, unless that has changed since the form was drawn. See `_SceneForm`.
Guard = Callable[..., None]


def markdown_help() -> str:
    """Return the tooltip of a field that takes Markdown. It is Markdown itself."""
    return _(
        "Write `**bold**`, `*italics*`, `- a list`, a formula as `$x^2$`, "
        "or one on a line of its own as `$$x^2$$`. For a dollar sign or a star, write `\\$` or `\\*`."
    )


def show_problems(scene: Scene) -> None:
    """Say what is wrong in the scene's Markdown. The container is always there, so that no field moves."""
    with st.container():
        if scene.text_problems:
            frame.show_problem("\n".join(scene.text_problems), key="problem-in-text")


def show_preview(scene: Scene) -> None:
    """Draw a menu that shows the scene's question, text and answer as a talk does."""
    texts = [getattr(scene, name) for name in MARKDOWN_FIELDS]
    menu = st.popover(_("Preview"), disabled=not any(texts), width="stretch")
    with menu, st.container(key="text-preview", width=_PREVIEW_WIDTH):
        for text in texts:
            scene_text.show_markdown(text)


def show_image_menu(session: Session, index: int, key: str, guard: Guard) -> None:
    """Draw the menu in which the scene at ``index`` gets an image. Its widgets' keys begin with ``key``."""
    decks = session.tab_state.decks
    picture = decks.deck.scenes[index].picture
    upload_key = f"{key}-file"

    def add_upload() -> None:
        upload = st.session_state[upload_key]
        if upload is not None:
            content = upload.getvalue()
            session.pending_actions.append(
                partial(guard, lambda: decks.set_picture(index, import_picture(content)))
            )

    def describe(description: str) -> None:
        guard(partial(decks.describe_picture, index, description), typed=True)

    label = _("Add an image") if picture is None else _("Image")
    with st.popover(label, width="stretch"), st.container(key="image-menu", width=_IMAGE_MENU_WIDTH):
        st.file_uploader(
            _("A PNG, JPEG, GIF or WebP file"),
            key=upload_key,
            on_change=add_upload,
            max_upload_size=MAX_UPLOAD_MEGABYTES,
        )
        if picture is None:
            return
        scene_text.show_picture(picture)
        st.text_input(
            _("What it shows, for those who cannot see it"),
            picture.description,
            key=controls.watch_field(f"{key}-description", picture.description, describe),
            autocomplete="off",
        )
        remove = partial(guard, partial(decks.set_picture, index, None))
        controls.button(_("Remove the image"), remove, once=f"{key}-remove")
