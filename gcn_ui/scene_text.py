"""Draws a scene's Markdown and its image, from the same HTML as an exported slide has."""

import streamlit as st
from markupsafe import Markup

from gcn_core.export.prose_html import prose_html
from gcn_core.files.pictures import Picture
from gcn_core.text.markdown import parse_markdown

_PICTURE = Markup('<img class="gcn-picture" src="{url}" alt="{description}">')


def show_markdown(text: str) -> None:
    """Draw Markdown with formulas. Streamlit's own would fetch images, and run any LaTeX command."""
    prose = parse_markdown(text)
    if prose:
        st.html(str(prose_html(prose)))


def show_picture(picture: Picture | None) -> None:
    """Draw a scene's image, if it has one."""
    if picture is not None:
        st.html(str(_PICTURE.format(url=picture.data_url, description=picture.description)))
