"""The Home page: a GCN at work, and three ways on."""

from functools import partial

import streamlit as st

from gcn_core.lessons.catalogue import view_spec
from gcn_core.lessons.common.controls import Panel
from gcn_core.state.lectures import COURSE_NAME, LECTURES, load_lecture
from gcn_core.text.translation import _
from gcn_ui import controls, frame, heading
from gcn_ui.session import current_session
from gcn_ui.shell import page_file

_OWN_MODEL_IN_PYTHON = "import gcn_core as gcn\n\nprint(gcn.inspect(model, data))"
_OWN_MODEL_IN_THE_APP = "gcn-explorer --model my_model.py:Net"

session = current_session()
context = session.context()

with st.sidebar, st.container(key="hide-in-talk-welcome"):
    st.header("GCN Explorer", anchor=False)
    st.markdown(
        _(
            "See how a **graph convolutional network** (GCN) learns from the links between things, as well "
            "as from the things themselves."
        )
    )
    for control in view_spec("home", context.settings).sidebar(context):
        if not isinstance(control, Panel):
            controls.draw(control)

heading.reserve_place()
frame.show_current_view(context)

with st.container(horizontal=True, key="hide-in-talk-ways", gap="xsmall"):
    with st.container(border=True, gap="xsmall", height="stretch"):
        st.subheader(_("Learn"), anchor=False)
        st.markdown(_("From “what is a graph?” to a trained GCN, in under an hour."))
        course = load_lecture(COURSE_NAME)
        step_index = session.tab_state.progress(COURSE_NAME).index(course)
        if step_index:
            label = _("Go on at step {step} of {all}", step=step_index + 1, all=len(course.scenes))
        else:
            label = _("Start here")
        controls.button(label, partial(session.tab_state.present, COURSE_NAME), type="primary")

    with st.container(border=True, gap="xsmall", height="stretch"):
        st.subheader(_("Teach"), anchor=False)
        for number, (name, title) in enumerate(LECTURES.items(), 1):
            label = _("Lecture {number}: {title}", number=number, title=_(title))
            present = partial(session.tab_state.present, name)
            controls.button(label, present, icon=":material/play_arrow:", type="tertiary")

    with st.container(border=True, gap="xsmall", height="stretch"):
        st.subheader(_("Bring your own"), anchor=False)
        st.page_link(page_file("graph"), label=_("Draw or load a graph"), icon=":material/edit:")
        with st.popover(_("Look inside your own model"), icon=":material/code:", type="tertiary"):
            st.markdown(_("In Python or a notebook, find out why any PyTorch model does not learn:"))
            st.code(_OWN_MODEL_IN_PYTHON)
            st.markdown(
                _("To train it on the Train page and see it on the Depth page, start the app with it:")
            )
            st.code(_OWN_MODEL_IN_THE_APP, language="bash")
