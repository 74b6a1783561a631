"""The subcommands that train."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gcn_core.cli.common import Output, open_graph
from gcn_core.errors import ExplorerError
from gcn_core.files.atomic import write_atomically
from gcn_core.graphs.datasets import DATASETS, missing_download
from gcn_core.graphs.graph import Graph
from gcn_core.learning.models import ALL_MODELS
from gcn_core.learning.run import Run
from gcn_core.learning.sampling_rules import SAMPLING_SETTINGS
from gcn_core.learning.setup import Setup, make_setup
from gcn_core.learning.tasks.task import Task, as_task, requested_rule
from gcn_core.learning.user_setup import UserSetup, make_user_setup
from gcn_core.runtime.console_progress import console_progress, print_notice, report_overall_share
from gcn_core.text.translation import join_sentences

if TYPE_CHECKING:
    from gcn_core.learning.experiments.result import Result

#: Each kind of problem with the features is followed by this advice.
_FEATURE_ADVICE = {
    "label": "Name the other columns with --features.",
    "id": "Name the other columns with --features.",
    "scale": "Standardise the columns, or name others with --features.",
    "rows": "--no-normalise-features leaves the rows as they are.",
}


#: These flags replace the recipe's settings of the same name.
_SETUP_FLAGS = (
    "norm",
    "self_loops",
    "remedy",
    "normalise_features",
    "layers",
    "hidden",
    "steps",
    "alpha",
    "p",
    "q",
    *SAMPLING_SETTINGS,
)
#: `step` prints these matrices, in this order.
_PRINTED_MATRICES = ("w0", "z0", "h", "w1", "z1", "p", "dz1", "dw1", "dh", "dw0")


def step(arguments: Namespace) -> Output:
    """Give the matrices of one training step of a two-layer GCN, as the Model page shows them."""
    from gcn_core.lessons.common.context import ViewContext
    from gcn_core.lessons.model.sentences import describe_single_class
    from gcn_core.lessons.model.settings import ModelSettings
    from gcn_core.lessons.model.stages import BLOCKS
    from gcn_core.lessons.model.worked_model import WorkedModel, to_dense

    graph = open_graph(arguments).graph
    if not graph.classes:
        raise ExplorerError(
            "This graph has no labels, so there is no loss. Give it some with --nodes, "
            "or try the graph worked."
        )
    settings = ModelSettings().with_changes(
        {
            "graph": arguments.graph if arguments.graph in DATASETS else "own",
            "split": requested_rule(graph, arguments.split),
            "norm": arguments.norm,
            "loops": arguments.self_loops,
            "seed": arguments.seed,
        }
    )
    model = WorkedModel(ViewContext(settings, graph, graph))
    notice = describe_single_class(model)
    if notice:
        print_notice(notice)
    with console_progress("Computing the step", in_logs=True):
        steps = model.run_descent(model.initial_weights(), [0, 1])
    if not steps:
        raise ExplorerError("The numbers overflow. Scale the features or the weights of the edges down.")

    first = steps[0]
    training_ids = [graph.ids[node] for node in np.flatnonzero(model.targets >= 0)]
    data = {
        "nodes": graph.ids,
        "classes": model.graph.classes,
        "training": training_ids,
        "weights": [first.w0.tolist(), first.w1.tolist()],
        "gradients": [first.dw0.tolist(), first.dw1.tolist()],
        "probabilities": first.p.tolist(),
        "loss": float(first.loss),
    }
    matrices = model.matrices(first)
    with np.printoptions(precision=4, suppress=True, threshold=200):
        lines = [f"{BLOCKS[name].symbol} =\n{to_dense(matrices[name])}" for name in _PRINTED_MATRICES]
    summary = f"loss {first.loss:.6g}, the mean over {len(training_ids):,} training nodes"
    if 1 in steps:  # The second step is missing if it has overflowed.
        summary += f"; after a step of {settings.rate:g} it is {steps[1].loss:.6g}"
    return Output(data, "\n".join([*lines, summary]))


def train(arguments: Namespace) -> Output:
    """Train a model once for each seed, and give its test accuracy."""
    with loading_pytorch():
        from gcn_core.learning.run_diagnosis import diagnose_run
    from gcn_core.lessons.train import sentences
    from gcn_core.lessons.train.baseline_sentences import describe_unreached
    from gcn_core.lessons.train.diagnosis_sentences import describe_diagnosis, describe_run_recall
    from gcn_core.lessons.train.findings import Split
    from gcn_core.lessons.train.run_log import predictions_table, run_name
    from gcn_core.lessons.train.sampling.findings import StepSize
    from gcn_core.lessons.train.sampling.sentences import describe_step_size

    setup = chosen_setup(arguments)
    graph = open_graph(arguments).graph
    rule = requested_rule(graph, arguments.split)
    task = as_task(graph, rule)
    for notice in setup.notices:
        print_notice(notice)
    if setup.has_network:
        _print_feature_problems(graph, setup, is_built_in=arguments.graph in DATASETS)

    runs = train_with_progress(task, setup, range(arguments.seeds or 1), arguments.device)
    first = runs[0]
    if any(run.diverged for run in runs):
        advice = (
            "gcn_core.inspect can tell where." if isinstance(setup, UserSetup) else "Fewer layers may help."
        )
        raise ExplorerError(f"Training diverged: the loss stopped being finite. {advice}")
    if arguments.predictions:
        table = predictions_table(task.graph, np.asarray(first.probabilities))
        write_atomically(Path(arguments.predictions), table.csv_file())

    accuracies = [run.test_accuracy for run in runs]
    measured = [accuracy for accuracy in accuracies if accuracy is not None]
    split = Split.of(graph, rule)
    caveat = sentences.describe_accuracy_caveat(split) if measured else ""
    print_notice(join_sentences(sentences.describe_split(split, graph), caveat))
    seconds = sum(run.seconds for run in runs)
    accuracy_text = _describe_accuracy(measured, n_seeds=len(runs))
    with console_progress("Diagnosing the run", in_logs=True), redirect_stdout(sys.stderr):
        diagnosis = diagnose_run(task, first)
    for paragraph in [
        describe_step_size(StepSize.of(task, first.setup, first.seed)) if setup.fan_out else "",
        *describe_diagnosis(diagnosis, first),
        describe_unreached(task, first),
        describe_run_recall(task, first),
    ]:
        if paragraph:
            print_notice(paragraph)
    largest_class = split.largest_class_share if measured else None
    data = {
        "test_accuracy": accuracies,
        "largest_class_accuracy": largest_class,
        "findings": diagnosis.kinds,
        "seconds": seconds,
        "device": first.device,
    }
    text = f"{run_name(first)} on {graph.name}: {accuracy_text}, in {seconds:.2f} s on {first.device}"
    if largest_class is not None:
        text += f"; the largest class scores {largest_class:.2%}"
    return Output(data, text)


def experiment(arguments: Namespace) -> Output:
    """Run an experiment, or load its stored result, and give its table and its conclusion."""
    from gcn_core.learning.experiments.result import stored_result

    if arguments.stored:
        result = stored_result(arguments.name)
        print_notice(f"Stored result of `{result.command}` on {result.hardware}")
    else:
        result = _run_experiment(arguments)
    if arguments.json:
        return Output(asdict(result), text="")
    return Output({}, _experiment_report(result))


def _experiment_report(result: "Result") -> str:
    """Return a result's tables in Markdown, with what they show and what they do not."""
    from gcn_core.learning.experiments.catalogue import EXPERIMENTS
    from gcn_core.lessons.experiments.answers import describe_conclusion, describe_further_findings
    from gcn_core.lessons.experiments.findings import DepthCause
    from gcn_core.lessons.experiments.report import ablation_table, result_table, time_table
    from gcn_core.lessons.experiments.sentences import describe_gradients

    table, _published_columns = result_table(result)
    parts = [table.markdown()]
    if EXPERIMENTS[result.experiment].measures_time:
        parts.append(time_table(result).markdown())
    conclusion = describe_conclusion(result)
    cause = DepthCause.of(result)
    if cause is not None:
        parts.append(ablation_table(result).markdown())
        conclusion = join_sentences(conclusion, describe_gradients(cause))
    conclusion = join_sentences(conclusion, describe_further_findings(result))
    parts += [conclusion, EXPERIMENTS[result.experiment].limitation]
    return "\n\n".join(part.rstrip("\n") for part in parts)


def loading_pytorch() -> AbstractContextManager[None]:
    """Show progress during a block that imports torch, which takes seconds."""
    return console_progress("Loading PyTorch")


def train_with_progress(task: Task, setup: Setup, seeds: Sequence[int], device: str) -> list[Run]:
    """Train once for each seed while showing the progress, and print the runs' notices."""
    with loading_pytorch():
        from gcn_core.learning.any_model import train_to_end, training_notices

    # What a user's module prints is no part of the result.
    with console_progress(f"{setup.title} on {task.graph.name}", in_logs=True), redirect_stdout(sys.stderr):
        runs = train_to_end(task, setup, seeds, device, curves=False)
    for notice in training_notices(runs, device):
        print_notice(notice)
    return runs


def chosen_setup(arguments: Namespace) -> Setup:
    """Return the recipe with the flags' changes. A model of the user's own is imported from its file."""
    changes = {flag: getattr(arguments, flag) for flag in _SETUP_FLAGS}
    if arguments.model is None or arguments.model in ALL_MODELS:
        return make_setup(arguments.recipe, model=arguments.model, **changes)
    with loading_pytorch():
        from gcn_core.learning.user_models.model_files import ModelFile
        from gcn_core.learning.user_models.trainer import available_code

    if not arguments.norm_is_given:
        del changes["norm"]
    if arguments.self_loops:
        del changes["self_loops"]
    with console_progress(f"Importing {arguments.model}"), redirect_stdout(sys.stderr):
        code = ModelFile(arguments.model).code()
    return make_user_setup(available_code(code), arguments.recipe, **changes)


def _print_feature_problems(graph: Graph, setup: Setup, is_built_in: bool) -> None:
    from gcn_core.lessons.train.feature_checks import find_column_problems, find_row_problems
    from gcn_core.lessons.train.sentences import describe_feature_problem

    problems = []
    if not is_built_in:
        problems += find_column_problems(graph)
    if setup.normalise_features:
        problems += find_row_problems(graph)
    for problem in problems:
        print_notice(join_sentences(describe_feature_problem(problem, graph), _FEATURE_ADVICE[problem.kind]))


def _describe_accuracy(accuracies: list[float], n_seeds: int) -> str:
    if not accuracies:
        return "no test accuracy"
    mean = f"test accuracy {np.mean(accuracies):.2%}"
    if n_seeds == 1:
        return f"{mean} with 1 seed"
    return f"{mean} ± {np.std(accuracies):.2%} over {n_seeds} seeds"


def _run_experiment(arguments: Namespace) -> "Result":
    """Run an experiment while showing its progress, and return its final result."""
    with loading_pytorch():
        from gcn_core.learning.experiments.runner import run_experiment

    with console_progress(f"Experiment {arguments.name}", in_logs=True):
        for result in run_experiment(arguments.name, arguments.seeds, arguments.device):
            report_overall_share(result.progress)
    if result.gpu_note:
        print_notice(result.gpu_note)
    for name in result.skipped:
        print_notice(f"Left out {name}: run `gcn-explorer download {missing_download(name)}`.")
    return result
