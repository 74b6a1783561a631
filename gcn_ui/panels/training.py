"""The Train page's controls."""

import io

import numpy as np
import streamlit as st

from gcn_core.export.homework import homework_script
from gcn_core.learning.models import MODELS
from gcn_core.learning.run import Run
from gcn_core.learning.setup import MAX_LAYERS, RECIPES
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.train.views import history_table
from gcn_core.maths.remedies import REMEDIES
from gcn_ui import controls
from gcn_ui.runs import PACES, Training
from gcn_ui.session import Session

_RECIPES = (
    "A preset of all settings.\n\n"
    "- **tutorial**: 101 steps, no dropout\n- **kipf**: the GCN paper's, with dropout and early stopping\n"
    "- **deep**: for many layers\n- **gcnii**, **gat**: their authors'\n"
    "- **karate**: three tanh layers that end in two dimensions"
)


def model_controls(subject: Subject[Settings]) -> None:
    setup = subject.settings.setups()[0]
    controls.select("recipe", "Recipe", {name: name for name in RECIPES}, help=_RECIPES)
    controls.select("model", "Model", MODELS, setup.model)
    if setup.kind.norm:
        st.caption("This model does not use the normalisation above.")
    controls.toggle("baselines", "Also an MLP and a sum-GNN")
    with st.expander("Settings"):
        controls.slider("layers", "Layers", 1, MAX_LAYERS, shown=setup.layers)
        if len(remedies := {name: REMEDIES[name] for name in setup.kind.remedies}) > 1:
            controls.select("train_remedy", "Remedy", remedies, setup.remedy)
        controls.number("hidden", "Hidden width", 1, 4096, shown=setup.hidden)
        controls.number(
            "steps", "Steps", 1, 5000, shown=setup.steps, help="A step is one pass over the graph: an epoch."
        )
        controls.number(
            "learning_rate", "Learning rate", 1e-6, 1e30, 0.005, float(setup.learning_rate), format="%g"
        )
        controls.number(
            "weight_decay", "Weight decay", 0.0, 10.0, 0.0005, float(setup.weight_decay), format="%g"
        )
        controls.slider("dropout", "Dropout", 0.0, 0.95, 0.05, float(setup.dropout))
        controls.seed()
        device_control()


def device_control() -> None:
    controls.segments("device", "Device", {"auto": "auto", "cpu": "CPU", "cuda": "CUDA"})


def transport(session: Session, subject: Subject[Settings], job: Training) -> None:
    def start() -> None:
        session.change({"epoch": None})
        started = session.runs.training(subject, anew=job.done)
        started.pace = job.pace
        started.play()

    if job.playing:
        st.button("Pause", icon=":material/pause:", type="primary", on_click=job.pause, width=96)
    else:
        label = "Again" if job.done else "Train"
        st.button(label, icon=":material/play_arrow:", type="primary", on_click=start, width=96)
    st.button("Step", on_click=job.step, disabled=job.done)
    st.button("Stop", on_click=job.stop, disabled=job.done, help="End the training here, and test.")
    paces = {name: name.capitalize() for name in PACES}
    controls.segments("pace", "Pace", paces, label_visibility="collapsed")


def downloads(session: Session, subject: Subject[Settings], job: Training) -> None:
    setup, run = subject.settings.setups()[0], job.latest[0] if job.done and job.latest else None
    with st.expander("Download"):
        st.download_button(
            "PyG script", lambda: homework_script(subject.graph, setup, subject.settings.seed), "homework.py"
        )
        if run is None:
            st.caption("Weights and history follow once the run is over.")
        else:
            st.download_button("Weights (.npz)", lambda: _weights(run), "weights.npz")
            st.download_button("History (CSV)", lambda: history_table(run).csv(), "history.csv")
    if len(session.runs.trainings) > 1:
        st.button("Forget earlier runs", on_click=session.runs.forget, args=(1,))


def _weights(run: Run) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **run.weights)
    return buffer.getvalue()
