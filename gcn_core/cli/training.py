"""The subcommands that train."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

import numpy as np

from gcn_core.cli.common import Output, open_graph, print_notice
from gcn_core.errors import ExplorerError
from gcn_core.files.atomic import write_atomically
from gcn_core.graphs.datasets import DATASETS, missing_download
from gcn_core.learning.tasks.task import as_task, requested_rule
from gcn_core.text.translation import join_sentences

_WAYS_OUT = {
    "label": "Name the other columns with --features.",
    "id": "Name the other columns with --features.",
    "scale": "Standardise the columns, or name others with --features.",
    "rows": "--recipe tutorial and --recipe deep leave the rows as they are.",
}


def step(arguments: Namespace) -> Output:
    from gcn_core.lessons.common.context import ViewContext
    from gcn_core.lessons.model.sentences import describe_single_class
    from gcn_core.lessons.model.settings import ModelSettings
    from gcn_core.lessons.model.stages import BLOCKS
    from gcn_core.lessons.model.worked_model import WorkedModel, to_dense

    graph = open_graph(arguments)[0]
    if not graph.classes:
        raise ExplorerError(
            "This graph has no labels, so there is no loss. Give it some with --nodes, "
            "or try the graph worked."
        )
    named = {"graph": arguments.graph} if arguments.graph in DATASETS else {"graph": "own"}
    named["split"] = requested_rule(graph, arguments.split)
    settings = ModelSettings().with_changes(
        named | {"norm": arguments.norm, "loops": arguments.self_loops, "seed": arguments.seed}
    )
    study = WorkedModel(ViewContext(settings, graph, graph))
    if notice := describe_single_class(study):
        print_notice(notice)
    if not (steps := study.run_descent(study.initial_weights(), [0, 1])):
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
            f"{BLOCKS[name].symbol} =\n{to_dense(matrices[name])}"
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
    from gcn_core.lessons.train.feature_checks import find_column_problems, find_row_problems
    from gcn_core.lessons.train.findings import Split
    from gcn_core.lessons.train.run_log import predictions_table, run_name

    names = ("model", "norm", "self_loops", "remedy", "layers", "hidden", "steps")
    setup = make_setup(arguments.recipe, **{name: getattr(arguments, name) for name in names})
    graph, seeds = open_graph(arguments)[0], range(arguments.seeds or 1)
    rule = requested_rule(graph, arguments.split)
    task = as_task(graph, rule)
    for notice in setup.notices:
        print_notice(notice)
    found = [] if arguments.graph in DATASETS else find_column_problems(graph)
    for concern in found + (find_row_problems(graph) if setup.normalise_features else []):
        print_notice(
            join_sentences(sentences.describe_feature_problem(concern, graph), _WAYS_OUT[concern.kind])
        )
    runs = [run for ended in train_seeds(task, setup, seeds, arguments.device, curves=False) for run in ended]
    if runs[0].fallback:
        print_notice(runs[0].fallback)
    if any(run.diverged for run in runs):
        raise ExplorerError("Training diverged: the loss stopped being finite. Fewer layers may help.")
    if arguments.predictions:
        table = predictions_table(task.graph, np.asarray(runs[0].probabilities))
        write_atomically(Path(arguments.predictions), table.csv().encode())
    accuracies = [run.test_accuracy for run in runs]
    seconds, device = sum(run.seconds for run in runs), runs[0].device
    split, result = Split.of(graph, rule), "no test accuracy"
    if measured := [accuracy for accuracy in accuracies if accuracy is not None]:
        spread = f" ± {np.std(measured):.2%} over {len(runs)} seeds" if len(runs) > 1 else " with 1 seed"
        result = f"test accuracy {np.mean(measured):.2%}{spread}"
    print_notice(
        join_sentences(
            sentences.describe_split(split, graph),
            sentences.describe_accuracy_caveat(split) if measured else "",
        )
    )
    return {"test_accuracy": accuracies, "seconds": seconds, "device": device}, (
        f"{run_name(runs[0])} on {graph.name}: {result}, in {seconds:.2f} s on {device}"
    )


def experiment(arguments: Namespace) -> Output:
    from gcn_core.learning.experiments.result import stored_result

    if arguments.stored:
        result = stored_result(arguments.name)
        print_notice(f"Stored result of `{result.command}` on {result.hardware}")
    else:
        from gcn_core.learning.experiments.runner import run_experiment

        shown = 0.0
        for result in run_experiment(arguments.name, arguments.seeds, arguments.device):
            if result.progress >= shown + 0.05:
                shown = result.progress
                print_notice(f"{shown:.0%} after {result.seconds:.0f} s")
        if result.gpu_note:
            print_notice(result.gpu_note)
        for name in result.skipped:
            print_notice(f"Left out {name}: run `gcn-explorer download {missing_download(name)}`.")
    if arguments.json:
        return asdict(result), ""
    from gcn_core.lessons.experiments.report import result_table

    return {}, result_table(result)[0].markdown()
