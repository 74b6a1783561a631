"""What this is, the layer's formula, and the way through the pages."""

import streamlit as st

from gcn_core.lessons.catalogue import PAGES, build_view
from gcn_core.state.lectures import LECTURES, lecture
from gcn_core.state.presenting import Talk
from gcn_ui import frame
from gcn_ui.session import current
from gcn_ui.shell import page_file

SYMBOLS = r"""
| Symbol | Meaning |
|---|---|
| $H^{(k)}$ | One row of numbers a node, its *embedding*, after $k$ layers. $H^{(0)} = X$, the features |
| $A,\ \tilde A$ | The adjacency matrix, and the same with self-loops |
| $\tilde D$ | The degrees, which are the row sums of $\tilde A$, on a diagonal |
| $\hat A$ | The weight with which each neighbour counts |
| $W^{(k)},\ \sigma$ | The learned weights, and an activation such as ReLU |
"""
WAY = {
    "graph": "Draw, generate or load one.",
    "matrices": "Build Â, a repair at a time.",
    "message-passing": "Follow one node through a layer.",
    "depth": "Watch the nodes become alike.",
    "train": "Watch a GCN learn on Cora, live.",
    "experiments": "Reproduce published tables.",
}

session = current()
subject = session.subject()
view = build_view("home", subject)

st.title("GCN Explorer", anchor=False)
st.markdown(
    "See how a graph convolutional network works. In each layer, every node takes a weighted sum of its "
    "neighbours' numbers:"
)
if view.formula:
    frame.equations(view.formula)
symbols, picture = st.columns([0.55, 0.45])
symbols.markdown(SYMBOLS)
with picture:
    frame.draw(view, subject, formula=False)

with st.container(horizontal=True, key="way", gap="xsmall"):
    for name, purpose in WAY.items():
        with st.container(border=True, gap=None):
            st.page_link(page_file(name), label=f"**{PAGES[name].title}**")
            st.caption(purpose)
with st.container(horizontal=True):
    for number, (name, title) in enumerate(LECTURES.items(), 1):
        st.button(
            f"Lecture {number}: {title}",
            icon=":material/play_arrow:",
            on_click=session.present,
            args=(Talk(name, lecture(name)),),
        )
