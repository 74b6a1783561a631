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
_FEW = 30


def describe_progress(run: Run, metric: str) -> str:
    training, validation = (
        format_percent(run.history[f"{part}_accuracy"][-1]) for part in ("train", "validation")
    )
    return _(
        "Step {step} of {steps}. {metric}: {training} in training, and {validation} in validation.",
        step=run.steps,
        steps=run.setup.steps,
        metric=metric,
        training=training,
        validation=validation,
    )


def describe_hidden_edges(task: Links) -> str:
    counts = {role.name.lower(): len(task.items(role)) // 2 for role in (Role.VALIDATION, Role.TEST)}
    return _(
        "Edges hidden from Â and from the loss: {validation:,} for validation and {test:,} for the test, "
        "with as many pairs that are no edge. One has come back if it scores in the upper half of those, "
        "whatever its p.",
        **counts,
    )


def describe_recovery(found: LinkRecovery) -> str:
    back = _(
        "Of {hidden:,} hidden edges, {back:,} came back, by ranking in the upper half.",
        hidden=found.hidden,
        back=found.back,
    )
    auc = _(
        "Test AUC: a hidden edge outscores a non-edge {auc:.1%} of the time; by common neighbours, "
        "{baseline:.1%}.",
        auc=found.auc,
        baseline=found.baseline,
    )
    doubt = _("The test has only {n} of the edges.", n=found.tested)
    return join_sentences(back, auc, doubt if found.tested < _FEW else "")


def describe_pair(found: PairScore, names: Sequence[str]) -> str:
    one, other = shorten_all(names, 24)
    return join_sentences(
        _(_STATES[found.state], one=one, other=other),
        _(
            "Their score is {score}, so p = {p}.",
            score=format_decimal(found.score),
            p=format_percent(round(found.p, 4)),
        ),
        ngettext("They have {n} neighbour in common.", "They have {n} neighbours in common.", found.common),
    )


def describe_folds(task: Molecules) -> str:
    return _(
        "Of those, {train} train, {validation} are watched for validation, and {test} are tested at the end.",
        **{role.name.lower(): len(task.items(role)) for role in _ROLES},
    )


def describe_test_result(task: Molecules, run: Run) -> str:
    n = len(task.items(Role.TEST))
    return _(
        "{name} is right on {right} of {n} test molecules, and always naming the larger class on {baseline}. "
        "One fold says little: Experiments has all ten.",
        name=run_name(run),
        right=round(n * (run.test_accuracy or 0)),
        n=n,
        baseline=round(n * task.baseline(Role.TEST)),
    )


def describe_trace(found: MoleculeTrace, pooling: str) -> list[str]:
    """One for the atoms, each layer, the pooling and the class."""
    n, elements = len(found.votes), Counter(ELEMENTS[each] for each in found.layers[0].argmax(axis=1))
    tally = join_with_and(f"{count} {name}" for name, count in elements.most_common())
    atoms = _("It has {tally}; hydrogen is left out. An atom's first row says only its element.", tally=tally)
    layers = [
        ngettext(
            "Its {atoms} atoms now have {n} row between them.",
            "Its {atoms} atoms now have {n} different rows. Atoms of one colour have the same.",
            int(kinds.max()) + 1,
            atoms=n,
        )
        for kinds in found.kinds[1:]
    ]
    if pooling == "sum":
        pooled = _(
            "The {n} rows are added. That forgets their order, and keeps how many there are of each.", n=n
        )
    else:
        pooled = _(
            "The mean of the {n} rows forgets their order and their number, and keeps their shares.", n=n
        )
    taken, classes = int(found.probabilities.argmax()), mutag().classes
    holes = {"taken": _(classes[taken]), "true": _(classes[found.label])}
    verdict = (
        _("It is rightly taken for {taken}.", **holes)
        if taken == found.label
        else _("It is {true}, but taken for {taken}.", **holes)
    )
    key = _("Each atom has the colour of the class that its row speaks for.")
    return [atoms, *layers, pooled, join_sentences(verdict, _(_ROLES[found.role]), key)]
