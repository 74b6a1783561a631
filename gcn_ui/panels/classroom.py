"""The address that students open, large and as a QR code."""

import segno
import streamlit as st

from gcn_core.storage.identity import OWNER
from gcn_core.text.translation import _
from gcn_ui.addresses import classroom_addresses
from gcn_ui.session import Session

_CODE_PIXELS = 400


def show_join_menu(session: Session) -> None:
    """Only the owner has it, and only while other machines can reach the app."""
    addresses = classroom_addresses() if session.tab_state.library.user == OWNER else []
    if not addresses:
        return
    with st.popover(_("Join"), key="class-menu"), st.container(width=_CODE_PIXELS, key="class-address"):
        address = addresses[0]
        if len(addresses) > 1:
            address = st.selectbox(_("This machine is on several networks"), addresses)
        st.image(qr_code(address), width=_CODE_PIXELS)
        st.text(address)


def qr_code(address: str) -> str:
    """As SVG, black on white in either theme."""
    return str(segno.make_qr(address).svg_inline(light="white", omitsize=True))
