"""The findings about links and molecules, in words."""

from collections import Counter
from collections.abc import Sequence

from gcn_core.graphs.datasets.mutag import ELEMENTS, mutag
from gcn_core.graphs.graph import Role
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.lessons.train.findings import LinkRecovery, MoleculeTrace, PairScore, hidden_edge_mask
from gcn_core.lessons.train.run_log import run_name
from gcn_core.text.notation import format_decimal, format_percent, shorten_all
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

_STATES = {
    "visible": N_("Nodes {one} and {other} are joined by an edge that the model saw."),
    "hidden": N_("Nodes {one} and {other} are joined by an edge that was hidden from the model."),
    "absent": N_("Nodes {one} and {other} are not joined."),
}
_ROLES = {
    Role.TRAIN: N_("This is a training molecule."),
    Role.VALIDATION: N_("This is a validation molecule."),
    Role.TEST: N_("This is a test molecule."),
}
_LINK_VERDICTS = {
    "better": N_("The model finds hidden edges, and does so better than counting common neighbours."),
    "no better": N_("The model finds hidden edges, but no better than counting common neighbours does."),
    "poor": N_("The model does not reliably find the hidden edges."),
}
#: Below this many edges in the test, an AUC is called coarse.
_FEW_EDGES = 30
#: With fewer than this, there is no verdict at all.
_TOO_FEW_EDGES = 3


def describe_link_progress(run: Run) -> str:
    """Say which step a run of link prediction has reached, and its AUCs there."""
    return _(
        "Step {step} of {steps}: the AUC is {training} on the training edges, and {validation} on the hidden "
        "validation edges.",
        **_progress_holes(run),
    )


def describe_molecule_progress(run: Run) -> str:
    """Say which step a run on the molecules has reached, and its accuracies there."""
    return _(
        "Step {step} of {steps}: the accuracy is {training} on the training molecules, and {validation} on "
        "the validation molecules.",
        **_progress_holes(run),
    )


def _progress_holes(run: Run) -> dict[str, object]:
    return {
        "step": run.steps,
        "steps": run.setup.steps,
        "training": format_percent(run.history["train_accuracy"][-1]),
        "validation": format_percent(run.history["validation_accuracy"][-1]),
    }


def describe_link_task(task: Links) -> str:
    """Say what link prediction learns from and is tested on. This holds at every step of a run."""
    return _(
        "For link prediction, {hidden:,} of the {all:,} edges are hidden. The model learns from the others "
        "to give linked nodes similar embeddings, and is then tested on whether it can tell hidden edges "
        "from unlinked pairs.",
        hidden=int(hidden_edge_mask(task).sum()),
        all=int(task.labels.sum()),
    )


def describe_hidden_edges(task: Links) -> str:
    """Say how the hidden edges are used, and when one counts as found."""
    counts = {role.name.lower(): len(task.items(role)) // 2 for role in (Role.VALIDATION, Role.TEST)}
    return _(
        "Hidden edges are in neither Â nor the loss. Validation uses {validation:,} of them and the test "
        "{test:,}, each with as many unlinked pairs. An edge counts as found if it scores in the upper half "
        "of its set.",
        **counts,
    )


def describe_link_result(recovery: LinkRecovery) -> str:
    """Say whether the hidden edges were found, by the test's AUC beside that of common neighbours."""
    auc = _(
        "Its test AUC, which is how often a hidden edge scores above an unlinked pair, is {auc:.1%}, against "
        "{baseline:.1%} for common neighbours.",
        auc=recovery.auc,
        baseline=recovery.baseline_auc,
    )
    if recovery.n_tested < _TOO_FEW_EDGES:
        return join_sentences(_("The test has too few edges to tell."), auc)
    return join_sentences(_(_LINK_VERDICTS[recovery.standing]), auc)


def describe_recovery(recovery: LinkRecovery) -> str:
    """Say how many hidden edges were found, and whether the test has too few for its AUC to mean much."""
    found = _(
        "Of the {hidden:,} hidden edges, the model finds {found:,}, by ranking them in the upper half of the "
        "held-out pairs. Guessing would find half.",
        hidden=recovery.n_hidden,
        found=recovery.n_recovered,
    )
    if recovery.n_tested >= _FEW_EDGES:
        return found
    caveat = _("The test has only {n} of the edges, so the AUC is imprecise.", n=recovery.n_tested)
    return join_sentences(found, caveat)


def describe_pair(pair: PairScore, names: Sequence[str]) -> str:
    """Say whether the two nodes of these names are joined, and what score the model gives them."""
    one, other = shorten_all(names, 24)
    probability = format_percent(round(pair.probability, 4))
    return join_sentences(
        _(_STATES[pair.state], one=one, other=other),
        _(
            "Their score is {score}, which gives an edge the probability p = {p}.",
            score=format_decimal(pair.score),
            p=probability,
        ),
        ngettext(
            "They have {n} neighbour in common.",
            "They have {n} neighbours in common.",
            pair.n_common_neighbours,
        ),
    )


def describe_molecule_task(task: Molecules) -> str:
    """Say what graph classification learns from and is tested on. This holds at every step of a run."""
    return _(
        "In graph classification, pooling combines a molecule's atom embeddings into one vector, from which "
        "its class is predicted. The model learns from {train} molecules and is then tested on {test} "
        "others.",
        train=len(task.items(Role.TRAIN)),
        test=len(task.items(Role.TEST)),
    )


def describe_test_result(task: Molecules, run: Run) -> str:
    """Say how many test molecules a run gets right, beside always predicting the larger class."""
    n = len(task.items(Role.TEST))
    n_right = round(n * (run.test_accuracy or 0))
    n_baseline = round(n * task.baseline(Role.TEST))
    if n_right > n_baseline:
        verdict = _("On this test fold, the model recognises mutagenic molecules better than guessing does.")
    else:
        verdict = _(
            "On this test fold, the model recognises mutagenic molecules no better than guessing does."
        )
    numbers = _(
        "“{name}” is right on {right} of {n} test molecules, against {baseline} for always predicting the "
        "larger class.",
        name=run_name(run),
        right=n_right,
        n=n,
        baseline=n_baseline,
    )
    return join_sentences(verdict, numbers)


def describe_molecule_prediction(molecule: MoleculeTrace, number: int) -> str:
    """Say which class the molecule with this number is given, and whether that is right."""
    classes = mutag().classes
    predicted = int(molecule.probabilities.argmax())
    holes = {
        "number": number,
        "taken": _(classes[predicted]),
        "share": format_percent(round(molecule.probabilities[predicted], 4)),
    }
    if predicted == molecule.label:
        outcome = _(
            "Molecule {number} is correctly classified as {taken}, with probability {share}.", **holes
        )
    else:
        outcome = _(
            "Molecule {number} is {true}, but is wrongly classified as {taken}, with probability {share}.",
            true=_(classes[molecule.label]),
            **holes,
        )
    method = _(
        "The layers give each of its {n} atoms an embedding, and pooling combines them into the one vector "
        "that decides the class.",
        n=molecule.graph.n_nodes,
    )
    return join_sentences(outcome, method)


def describe_trace(molecule: MoleculeTrace, pooling: str) -> list[str]:
    """Return a caption for each frame of a molecule: its atoms, each layer, the pooling and the class."""
    n_atoms = molecule.graph.n_nodes
    elements = Counter(ELEMENTS[element] for element in molecule.elements)
    tally = join_with_and(f"{count} {symbol}" for symbol, count in elements.most_common())
    atoms = _(
        "Its atoms are {tally}; hydrogen is left out. An atom's features, like its colour, give only its "
        "element.",
        tally=tally,
    )
    layers = [
        ngettext(
            "The {atoms} atoms now have {n} embedding, which they all share.",
            "The {atoms} atoms now have {n} different embeddings. Atoms of the same colour share one.",
            int(groups.max()) + 1,
            atoms=n_atoms,
        )
        for groups in molecule.row_groups[1:]
    ]
    key = _("Each atom has the colour of the class that it favours, and is fainter the less it does so.")
    prediction = join_sentences(_(_ROLES[molecule.role]), key)
    return [atoms, *layers, _describe_pooling(pooling, n_atoms), prediction]


def _describe_pooling(pooling: str, n: int) -> str:
    if pooling == "sum":
        return _(
            "Sum pooling adds the {n} embeddings. The atoms' order is lost, but their number still counts.",
            n=n,
        )
    return _(
        "Mean pooling averages the {n} embeddings. The atoms' order and their number are both lost.", n=n
    )
