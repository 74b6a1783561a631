"""What this is, the layer's formula, and the way through the pages."""

from functools import partial

import streamlit as st

from gcn_core.lessons.catalogue import PAGES
from gcn_core.state.lectures import LECTURES
from gcn_core.text.translation import N_, _
from gcn_ui import controls, frame
from gcn_ui.session import current
from gcn_ui.shell import page_file

SYMBOLS = {
    "H^{(k)}": N_(
        "One row of numbers a node, its *embedding*, after $k$ layers. $H^{(0)} = X$, the features"
    ),
    r"A,\ \tilde A": N_("The adjacency matrix, and the same with self-loops"),
    r"\tilde D": N_(r"The degrees, which are the row sums of $\tilde A$, on a diagonal"),
    r"\hat A": N_("The weight with which each neighbour counts"),
    r"W^{(k)},\ \sigma": N_("The learned weights, and an activation such as ReLU"),
}
WAY = {
    "graph": N_("Draw, generate or load one."),
    "matrices": N_("Build Â, a repair at a time."),
    "message-passing": N_("Follow one node through a layer."),
    "model": N_("See one step of learning."),
    "depth": N_("Watch the nodes become alike."),
    "train": N_("Watch a GCN learn, live."),
    "experiments": N_("Reproduce published tables."),
}

session = current()
subject = session.subject()
view = session.build(subject)

st.title("GCN Explorer", anchor=False)
st.markdown(
    _(
        "See how a graph convolutional network works. In each layer, every node takes a weighted sum of its "
        "neighbours' numbers:"
    )
)
if view.formula:
    frame.equations(view.formula)
symbols, picture = st.columns([0.55, 0.45])
header = " | ".join([_("Symbol"), _("Meaning")])
rows = [f"| ${symbol}$ | {_(meaning)} |" for symbol, meaning in SYMBOLS.items()]
symbols.markdown("\n".join([f"| {header} |", "|---|---|", *rows]))
with picture:
    frame.draw(view, subject, formula=False)

with st.container(horizontal=True, key="way", gap="xsmall"):
    for name, purpose in WAY.items():
        with st.container(border=True, gap=None):
            st.page_link(page_file(name), label=f"**{_(PAGES[name].title)}**")
            st.caption(_(purpose))
with st.container(horizontal=True):
    for number, (name, title) in enumerate(LECTURES.items(), 1):
        controls.button(
            _("Lecture {number}: {title}", number=number, title=_(title)),
            partial(session.desk.present, name),
            icon=":material/play_arrow:",
        )
