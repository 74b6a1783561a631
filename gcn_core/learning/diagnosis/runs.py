"""What is found about a finished run. ``run_diagnosis.py`` finds it, and needs torch, which this does not."""

from dataclasses import dataclass

from gcn_core.learning.diagnosis.findings import Finding

#: At the start of a failed run, a first layer with less than this share of the largest gradient was starved.
_STARVED_SHARE = 0.01


@dataclass(frozen=True)
class DeepFailure:
    """Why a deep run has failed. The accuracies are those on the validation nodes, if there are any.

    Attributes
    ----------
    hops
        How many of its layers aggregate.
    shallow_accuracy, deep_accuracy
        What a small MLP scores on Â²X, and on X after ``hops`` products with the GCN's Â.
    smoothing
        Whether those products alone lose more than half of what there is to learn.
    gradient_share
        Before the first step, the gradient at the first layer as a share of the largest at any layer.
    """

    hops: int
    shallow_accuracy: float
    deep_accuracy: float
    smoothing: bool
    gradient_share: float

    @property
    def gradients(self) -> bool:
        """Whether the gradient vanished on its way back from the start."""
        return self.gradient_share < _STARVED_SHARE


@dataclass(frozen=True)
class RunDiagnosis:
    """What is wrong with a run. ``deep_failure`` stands in for any finding on smoothing or the gradients."""

    findings: tuple[Finding, ...] = ()
    deep_failure: DeepFailure | None = None
    #: Whether it has not learnt its training labels, although nothing that was found explains that.
    is_unexplained: bool = False

    @property
    def kinds(self) -> list[str]:
        """The public names of all that was found."""
        kinds = []
        if self.deep_failure is not None and self.deep_failure.smoothing:
            kinds.append("over-smoothing")
        if self.deep_failure is not None and self.deep_failure.gradients:
            kinds.append("vanishing-gradients")
        return kinds + [finding.kind for finding in self.findings]
