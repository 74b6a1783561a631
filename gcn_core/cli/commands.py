"""One function a subcommand. Each returns its result twice: for ``--json``, and as text."""

import sys
from argparse import Namespace
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options
from gcn_core.graphs.datasets import DATASETS, downloads, missing_download
from gcn_core.graphs.graph import Graph
from gcn_core.maths.operators import build_operator
from gcn_core.text.translation import paragraph

if TYPE_CHECKING:
    from gcn_core.export.making import Making

Output = tuple[dict[str, Any], str]

#: A printed matrix is dense.
_MAX_PRINTED_NODES = 5000
_WAYS_OUT = {
    "label": "Name the other columns with --features.",
    "id": "Name the other columns with --features.",
    "scale": "Standardise the columns, or name others with --features.",
    "rows": "--recipe tutorial and --recipe deep leave the rows as they are.",
}


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def info(arguments: Namespace) -> Output:
    graph, notices, understood = _open(arguments, needs_weights=False)
    data = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "self_loops": graph.n_self_loops,
        "directed": graph.directed,
        "weighted": graph.weighted or understood.pop("signed", False),
        "features": 0 if graph.features is None else graph.features.shape[1],
        "classes": len(graph.classes),
    }
    understood.pop("signed", None)
    text = "\n".join(f"{key.replace('_', ' '):<13}{value}" for key, value in (data | understood).items())
    return data | {"notices": notices, "understood": understood}, text


def matrix(arguments: Namespace) -> Output:
    from gcn_core.files.tables import Table

    graph = _open(arguments)[0]
    if graph.n_nodes > _MAX_PRINTED_NODES:
        raise ExplorerError(
            f"This graph has {graph.n_nodes:,} nodes; a matrix is printed for up to {_MAX_PRINTED_NODES:,}."
        )
    values = build_operator(graph, arguments.norm, self_loops=arguments.self_loops).matrix.toarray()
    if arguments.json:
        return {"nodes": graph.ids, "matrix": values.tolist()}, ""
    table = Table.of_matrix(values, graph.ids)
    return {}, table.latex() if arguments.format == "latex" else table.csv()


def smooth(arguments: Namespace) -> Output:
    from gcn_core.maths.smoothing import PROJECTED_WIDTH, energy_curve
    from gcn_core.maths.spectrum import find_limit

    graph = _open(arguments)[0]
    operator = build_operator(graph, arguments.norm, self_loops=arguments.self_loops)
    limit = find_limit(graph, arguments.norm, arguments.self_loops)
    curve, exact = energy_curve(graph, operator, limit, arguments.layers)
    if not exact:
        tell(f"X is too large to propagate whole, so it was projected to {PROJECTED_WIDTH} random columns.")
    if graph.directed:
        tell("The theory is for undirected graphs: there is no rate, and the energy ignores the arrows.")
    energies = [float(value) if np.isfinite(value) else None for value in curve]
    lines = [f"{k:>5}  {'undefined' if e is None else f'{e:.6g}'}" for k, e in enumerate(energies)]
    rate = "unknown" if limit.rate is None else f"{limit.rate:.6g}"
    return {"rate": limit.rate, "energy": energies}, "\n".join([f"rate {rate}", "layer  energy", *lines])


def step(arguments: Namespace) -> Output:
    from gcn_core.lessons.common.subject import Subject
    from gcn_core.lessons.model.settings import ModelSettings
    from gcn_core.lessons.model.stages import BLOCKS
    from gcn_core.lessons.model.study import Study, dense

    graph = _open(arguments)[0]
    if not graph.classes:
        raise ExplorerError(
            "This graph has no labels, so there is no loss. Give it some with --nodes, "
            "or try the graph worked."
        )
    named = {"graph": arguments.graph} if arguments.graph in DATASETS else {"graph": "own"}
    settings = ModelSettings().changed(
        named | {"norm": arguments.norm, "loops": arguments.self_loops, "seed": arguments.seed}
    )
    study = Study(Subject(settings, graph, graph))
    if not (steps := study.descent(study.first_weights(), [0, 1])):
        raise ExplorerError("The numbers overflow. Scale the features or the weights of the edges down.")
    now, training = steps[0], [graph.ids[node] for node in np.flatnonzero(study.targets >= 0)]
    data = {
        "nodes": graph.ids,
        "classes": study.graph.classes,
        "training": training,
        "weights": [now.w0.tolist(), now.w1.tolist()],
        "gradients": [now.dw0.tolist(), now.dw1.tolist()],
        "probabilities": now.p.tolist(),
        "loss": float(now.loss),
    }
    matrices = study.matrices(now)
    with np.printoptions(precision=4, suppress=True, threshold=200):
        lines = [
            f"{BLOCKS[name].symbol} =\n{dense(matrices[name])}"
            for name in ("w0", "z0", "h", "w1", "z1", "p", "dz1", "dw1", "dh", "dw0")
        ]
    after = f"; after a step of {settings.rate:g} it is {steps[1].loss:.6g}" if 1 in steps else ""
    return data, "\n".join(
        [*lines, f"loss {now.loss:.6g}, the mean over {len(training):,} training nodes{after}"]
    )


def train(arguments: Namespace) -> Output:
    from gcn_core.learning.fast.trainer import train_seeds
    from gcn_core.learning.setup import make_setup
    from gcn_core.lessons.train import sentences
    from gcn_core.lessons.train.concerns import column_concerns, row_concerns
    from gcn_core.lessons.train.findings import Split
    from gcn_core.lessons.train.ledger import predictions_table, run_name

    names = ("model", "norm", "self_loops", "remedy", "layers", "hidden", "steps")
    setup = make_setup(arguments.recipe, **{name: getattr(arguments, name) for name in names})
    graph, seeds = _open(arguments)[0], range(arguments.seeds or 1)
    for notice in setup.notices:
        tell(notice)
    found = [] if arguments.graph in DATASETS else column_concerns(graph)
    for concern in found + (row_concerns(graph) if setup.normalise_features else []):
        tell(paragraph(sentences.concern(concern, graph), _WAYS_OUT[concern.kind]))
    runs = [
        run for ended in train_seeds(graph, setup, seeds, arguments.device, curves=False) for run in ended
    ]
    if runs[0].fallback:
        tell(runs[0].fallback)
    if any(run.diverged for run in runs):
        raise ExplorerError("Training diverged: the loss stopped being finite. Fewer layers may help.")
    if arguments.predictions:
        table = predictions_table(graph, np.asarray(runs[0].probabilities))
        Path(arguments.predictions).write_bytes(table.csv().encode())
    accuracies = [run.test_accuracy for run in runs]
    seconds, device = sum(run.seconds for run in runs), runs[0].device
    split, result = Split.of(graph), "no test accuracy"
    if measured := [accuracy for accuracy in accuracies if accuracy is not None]:
        spread = f" ± {np.std(measured):.2%} over {len(runs)} seeds" if len(runs) > 1 else " with 1 seed"
        result = f"test accuracy {np.mean(measured):.2%}{spread}"
    tell(paragraph(sentences.split(split, graph), sentences.caution(split) if measured else ""))
    return {"test_accuracy": accuracies, "seconds": seconds, "device": device}, (
        f"{run_name(runs[0])} on {graph.name}: {result}, in {seconds:.2f} s on {device}"
    )


def experiment(arguments: Namespace) -> Output:
    from gcn_core.learning.experiments.result import stored_result

    if arguments.stored:
        result = stored_result(arguments.name)
        tell(f"Stored result of `{result.command}` on {result.hardware}")
    else:
        from gcn_core.learning.experiments.runner import run_experiment

        shown = 0.0
        for result in run_experiment(arguments.name, arguments.seeds, arguments.device):
            if result.progress >= shown + 0.05:
                shown = result.progress
                tell(f"{shown:.0%} after {result.seconds:.0f} s")
        for name in result.skipped:
            tell(f"Left out {name}: run `gcn-explorer download {missing_download(name)}`.")
    if arguments.json:
        return asdict(result), ""
    from gcn_core.lessons.experiments.report import result_table

    return {}, result_table(result)[0].markdown()


def export(arguments: Namespace) -> Output:
    from gcn_core.export.decks import export_deck
    from gcn_core.state.lectures import SHIPPED, lecture
    from gcn_core.state.scenes import read_deck

    name = arguments.deck
    deck = lecture(name) if name in SHIPPED else read_deck(Path(name).read_bytes())
    return _write(export_deck(deck, arguments.format, arguments.size), arguments.out)


def worksheet(arguments: Namespace) -> Output:
    from gcn_core.export.worksheets import export_worksheets
    from gcn_core.graphs.editing import Drawing

    drawing = Drawing(_open(arguments)[0], None) if arguments.graph else None
    seeds = range(arguments.seed, arguments.seed + arguments.variants)
    return _write(export_worksheets(seeds, arguments.format, arguments.address, drawing), arguments.out)


def download(arguments: Namespace) -> Output:
    folder = str(_fetch(arguments.name))
    return {"folder": folder}, folder


def _write(making: "Making", out: str) -> Output:
    from gcn_core.export.making import reported

    folder, shown = Path(out), -1.0
    folder.mkdir(parents=True, exist_ok=True)
    for progress in reported(making):
        if progress.notice:
            tell(progress.notice)
        elif progress.doing and progress.share >= shown + 0.05:
            tell(f"{(shown := progress.share):4.0%} {progress.doing}")
    for name, content in progress.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    written = [str(folder / name) for name in progress.files]
    return {"files": written}, "\n".join(written)


def _fetch(name: str) -> Path:
    announced = set()

    def progress(filename: str, done: int, total: int) -> None:
        if filename not in announced:
            announced.add(filename)
            tell(f"Downloading {filename}" + (f" ({total / 1000:,.0f} kB)" if total else ""))

    return downloads.fetch(name, progress)


def _open(arguments: Namespace, needs_weights: bool = True) -> tuple[Graph, list[str], dict[str, Any]]:
    """The graph, the notices about reading it, and the choices that it was read with."""
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    if arguments.graph in DATASETS:
        if source := missing_download(arguments.graph):
            _fetch(source)
        return options.built_in(arguments.graph, arguments.nodes), [], {}

    from gcn_core.files.readers.files import read_path

    reading = read_path(arguments.graph, arguments.nodes, options)
    if needs_weights:
        reading.check_weights()
    for notice in reading.notices:
        tell(notice)
    understood = {key: value for key, value in asdict(reading.understood).items() if value is not None}
    return reading.graph, list(reading.notices), understood | {"signed": bool(reading.weight_problem)}
