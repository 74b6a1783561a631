"""The Home page: the idea of a GCN in one picture, and ways to learn, explore and teach."""

from functools import partial

import streamlit as st

from gcn_core.state.lectures import COURSE_NAME, LECTURES, load_lecture
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.session import current_session
from gcn_ui.shell import page_file

session = current_session()

with st.container(key="hide-in-talk-welcome", gap="xsmall"):
    st.title(_("GCN Explorer: a node learns from its neighbours"), anchor=False)
    st.markdown(
        _(
            "Below is a graph: each circle is a node, and lines join it to its neighbours. Press **Mix**, "
            "and every node takes the mean of its own number and its neighbours'. Linked things tend to be "
            "alike, as friends are in their tastes, so mixing can fill in what is missing and outvote what "
            "is wrong. It is the heart of a graph convolutional network, a GCN."
        )
    )

frame.show_current_view(session.context())

with st.container(horizontal=True, key="hide-in-talk-ways", gap="xsmall"):
    with st.container(border=True, gap="xsmall", height="stretch"):
        st.subheader(_("Learn it"), anchor=False)
        st.caption(_("From “what is a graph” to a trained GCN, in under an hour. You need only matrices."))
        course = load_lecture(COURSE_NAME)
        step_index = session.tab_state.progress(COURSE_NAME).index(course)
        if step_index:
            label = _("Go on at step {step} of {all}", step=step_index + 1, all=len(course.scenes))
        else:
            label = _("Start here")
        controls.button(label, partial(session.tab_state.present, COURSE_NAME), type="primary")
    with st.container(border=True, gap="xsmall", height="stretch"):
        st.subheader(_("Explore"), anchor=False)
        st.page_link(page_file("model"), label=_("See a whole GCN on one screen"), icon=":material/hub:")
        st.page_link(page_file("graph"), label=_("Draw or load a graph"), icon=":material/edit:")
        st.page_link(page_file("train"), label=_("Train a GCN, live"), icon=":material/trending_up:")
    with st.container(border=True, gap="xsmall", height="stretch"):
        st.subheader(_("Teach"), anchor=False)
        for number, (name, title) in enumerate(LECTURES.items(), 1):
            label = _("Lecture {number}: {title}", number=number, title=_(title))
            controls.button(label, partial(session.tab_state.present, name), icon=":material/play_arrow:")
