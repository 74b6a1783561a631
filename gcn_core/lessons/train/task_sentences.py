"""The findings about links and molecules, in words."""

from collections import Counter
from collections.abc import Sequence

from gcn_core.graphs.datasets.mutag import ELEMENTS, mutag
from gcn_core.graphs.graph import Role
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.lessons.train.findings import LinkRecovery, MoleculeTrace, PairScore
from gcn_core.lessons.train.run_log import run_name
from gcn_core.text.notation import format_decimal, format_percent, shorten_all
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

_STATES = {
    "visible": N_("{one} and {other} are joined, and the model saw that."),
    "hidden": N_("{one} and {other} are joined, but that edge was hidden."),
    "absent": N_("{one} and {other} are not joined."),
}
_ROLES = {
    Role.TRAIN: N_("Training saw its label."),
    Role.VALIDATION: N_("It is in the validation fold."),
    Role.TEST: N_("It is in the test fold."),
}
#: Below this many edges in the test, an AUC is called coarse.
_FEW_EDGES = 30


def describe_progress(run: Run, metric: str) -> str:
    """Say which step a run has reached, and the values there of the metric with this title."""
    return _(
        "Step {step} of {steps}. {metric}: {training} in training, and {validation} in validation.",
        step=run.steps,
        steps=run.setup.steps,
        metric=metric,
        training=format_percent(run.history["train_accuracy"][-1]),
        validation=format_percent(run.history["validation_accuracy"][-1]),
    )


def describe_hidden_edges(task: Links) -> str:
    """Say how many edges are hidden, and when one counts as recovered."""
    counts = {role.name.lower(): len(task.items(role)) // 2 for role in (Role.VALIDATION, Role.TEST)}
    return _(
        "Edges hidden from Â and from the loss: {validation:,} for validation and {test:,} for the test, "
        "with as many pairs that are no edge. One has come back if it scores in the upper half of those, "
        "whatever its p.",
        **counts,
    )


def describe_recovery(recovery: LinkRecovery) -> str:
    """Say how many hidden edges were recovered, and compare the test's AUC with the baseline's."""
    recovered = _(
        "Of {hidden:,} hidden edges, {back:,} came back, by ranking in the upper half.",
        hidden=recovery.n_hidden,
        back=recovery.n_recovered,
    )
    auc = _(
        "Test AUC: a hidden edge outscores a non-edge {auc:.1%} of the time; by common neighbours, "
        "{baseline:.1%}.",
        auc=recovery.auc,
        baseline=recovery.baseline_auc,
    )
    if recovery.n_tested < _FEW_EDGES:
        return join_sentences(recovered, auc, _("The test has only {n} of the edges.", n=recovery.n_tested))
    return join_sentences(recovered, auc)


def describe_pair(pair: PairScore, names: Sequence[str]) -> str:
    """Say whether the two nodes of these names are joined, and what score the model gives them."""
    one, other = shorten_all(names, 24)
    probability = format_percent(round(pair.probability, 4))
    return join_sentences(
        _(_STATES[pair.state], one=one, other=other),
        _("Their score is {score}, so p = {p}.", score=format_decimal(pair.score), p=probability),
        ngettext(
            "They have {n} neighbour in common.",
            "They have {n} neighbours in common.",
            pair.n_common_neighbours,
        ),
    )


def describe_folds(task: Molecules) -> str:
    """Say how many molecules are for training, for validation and for the test."""
    return _(
        "Of those, {train} train, {validation} are watched for validation, and {test} are tested at the end.",
        **{role.name.lower(): len(task.items(role)) for role in _ROLES},
    )


def describe_test_result(task: Molecules, run: Run) -> str:
    """Say how many test molecules a run gets right, beside always naming the larger class."""
    n = len(task.items(Role.TEST))
    return _(
        "{name} is right on {right} of {n} test molecules, and always naming the larger class on {baseline}. "
        "One fold says little: Experiments has all ten.",
        name=run_name(run),
        right=round(n * (run.test_accuracy or 0)),
        n=n,
        baseline=round(n * task.baseline(Role.TEST)),
    )


def describe_trace(molecule: MoleculeTrace, pooling: str) -> list[str]:
    """Return a caption for each frame of a molecule: its atoms, each layer, the pooling and the class."""
    n_atoms = molecule.graph.n_nodes
    elements = Counter(ELEMENTS[element] for element in molecule.elements)
    tally = join_with_and(f"{count} {symbol}" for symbol, count in elements.most_common())
    atoms = _("It has {tally}; hydrogen is left out. An atom's first row says only its element.", tally=tally)
    layers = [
        ngettext(
            "Its {atoms} atoms now have {n} row between them.",
            "Its {atoms} atoms now have {n} different rows. Atoms of one colour have the same.",
            int(groups.max()) + 1,
            atoms=n_atoms,
        )
        for groups in molecule.row_groups[1:]
    ]
    return [atoms, *layers, _describe_pooling(pooling, n_atoms), _describe_class(molecule)]


def _describe_pooling(pooling: str, n: int) -> str:
    if pooling == "sum":
        return _(
            "The {n} rows are added. That forgets their order, and keeps how many there are of each.", n=n
        )
    return _("The mean of the {n} rows forgets their order and their number, and keeps their shares.", n=n)


def _describe_class(molecule: MoleculeTrace) -> str:
    classes = mutag().classes
    predicted = int(molecule.probabilities.argmax())
    taken = _(classes[predicted])
    if predicted == molecule.label:
        outcome = _("It is rightly taken for {taken}.", taken=taken)
    else:
        outcome = _("It is {true}, but taken for {taken}.", true=_(classes[molecule.label]), taken=taken)
    key = _("Each atom has the colour of the class that its row speaks for.")
    return join_sentences(outcome, _(_ROLES[molecule.role]), key)
