"""Every view of every page, by name. A page opens on its first."""

from collections.abc import Callable

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import View
from gcn_core.lessons.depth import views as depth
from gcn_core.lessons.experiments import views as experiments
from gcn_core.lessons.graph import views as network
from gcn_core.lessons.matrices import derivation
from gcn_core.lessons.matrices import views as matrices
from gcn_core.lessons.message_passing import views as passing
from gcn_core.lessons.train import views as training
from gcn_core.runtime.memo import remember
from gcn_core.state.settings import FRAMES, Settings

Builder = Callable[[Subject], View]


def _controls_only(subject: Subject) -> View:
    return View()


VIEWS: dict[str, dict[str, tuple[str, Builder]]] = {
    "home": {"home": ("Home", network.home)},
    "graph": {
        "network": ("Network", network.overview),
        "near": ("Neighbourhood", network.near),
        "tables": ("Tables", network.overview),
        "data": ("Features and labels", network.node_data),
        "load": ("Load", _controls_only),
        "save": ("Save", _controls_only),
    },
    "matrices": {
        "operator": ("Â", matrices.operator),
        "product": ("Product", matrices.product),
        "layer": ("One layer", matrices.layer),
        "derive": ("Derivation", derivation.derive),
        "compare": ("All five", derivation.compare),
        "spectrum": ("Spectrum", derivation.spectrum),
        "powers": ("Powers", matrices.powers),
    },
    "message-passing": {
        "steps": ("Three steps", passing.steps),
        "reach": ("Receptive field", passing.reach),
        "race": ("Loop against matrix", passing.race),
    },
    "depth": {
        "watch": ("Watch", depth.watch),
        "strip": ("Strip", depth.strip),
        "raw": ("Raw H", depth.raw),
        "measure": ("Measure", depth.measure),
        "predict": ("Predict", depth.predict),
        "cure": ("Cure", depth.cure),
    },
    "train": {
        "live": ("Training", training.live),
        "results": ("Results", training.results),
        "nodes": ("Nodes", training.nodes),
    },
    "experiments": {name: (each.title, experiments.show) for name, each in EXPERIMENTS.items()},
}


def view_name(page: str, settings: Settings) -> str:
    return settings.view if settings.view in VIEWS[page] else next(iter(VIEWS[page]))


def build_view(page: str, subject: Subject) -> View:
    name, graph = view_name(page, subject.settings), subject.graph
    build = VIEWS[page][name][1]
    if not graph.n_nodes and page != "experiments" and name not in ("network", "race"):
        return View(notes=["The graph has no nodes. Draw some on the Graph page, or choose another graph."])
    if page == "experiments" or (page == "train" and name == "live"):
        return build(subject)
    settings = subject.settings.model_dump_json(exclude=set(FRAMES) - ({"layer"} if name == "raw" else set()))
    positions = None if subject.positions is None else subject.positions.tobytes()
    runs = tuple(run.key for run in subject.runs)
    return remember(("view", page, settings, graph.fingerprint, positions, runs), lambda: build(subject))
