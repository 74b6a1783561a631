"""The Join menu, which shows the address that students open, in large type and as a QR code."""

import segno
import streamlit as st

from gcn_core.storage.identity import OWNER
from gcn_core.text.translation import _
from gcn_ui.addresses import classroom_addresses
from gcn_ui.session import Session

_QR_CODE_WIDTH = 400


def show_join_menu(session: Session) -> None:
    """Draw the menu, but only for the owner, and only while other machines can reach the app."""
    if session.tab_state.library.user != OWNER:
        return
    addresses = classroom_addresses()
    if not addresses:
        return
    with st.popover(_("Join"), key="class-menu"), st.container(width=_QR_CODE_WIDTH, key="class-address"):
        address = addresses[0]
        if len(addresses) > 1:
            address = st.selectbox(
                _("This computer has several addresses. Choose the one to show."), addresses
            )
        st.image(qr_code(address), width=_QR_CODE_WIDTH)
        st.text(address)


def qr_code(address: str) -> str:
    """Return the address as a QR code in SVG, black on white in either theme."""
    return str(segno.make_qr(address).svg_inline(light="white", omitsize=True))
