"""Draws a scene's Markdown and its image, from the same HTML as an exported slide has."""

import streamlit as st
from markupsafe import Markup

from gcn_core.export.prose_html import prose_html
from gcn_core.files.pictures import Picture, small_copy
from gcn_core.state.scenes import Scene
from gcn_core.text.markdown import parse_markdown

_PICTURE = Markup('<img class="gcn-picture" src="{url}" alt="{description}">')
#: A thumbnail shows so many characters of the text, and an image of so many pixels a side.
_THUMBNAIL_CHARACTERS = 600
_THUMBNAIL_SIDE = 200


def show_markdown(text: str) -> None:
    """Draw Markdown with formulas. Streamlit's own would fetch images, and run any LaTeX command."""
    prose = parse_markdown(text)
    if prose:
        st.html(str(prose_html(prose)))


def show_picture(picture: Picture | None) -> None:
    """Draw a scene's image, if it has one."""
    if picture is not None:
        st.html(str(_PICTURE.format(url=picture.data_url, description=picture.description)))


def thumbnail_html(scene: Scene) -> str:
    """Return the beginning of a scene's text, and its image, for the card of a scene without a figure."""
    html = prose_html(parse_markdown(scene.text[:_THUMBNAIL_CHARACTERS]))
    if scene.picture is None:
        return str(html)
    url = small_copy(scene.picture, _THUMBNAIL_SIDE).data_url
    return str(_PICTURE.format(url=url, description=scene.picture.description) + html)
