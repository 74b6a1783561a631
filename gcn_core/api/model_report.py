"""What `gcn_core.inspect` returns."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gcn_core.graphs.graph import Role
from gcn_core.learning.diagnosis import rules
from gcn_core.learning.diagnosis.evidence import Evidence, LayerMeasures
from gcn_core.learning.diagnosis.findings import Finding
from gcn_core.learning.diagnosis.performance import describe_largest_class, describe_recall
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.translation import _, join_sentences, ngettext

if TYPE_CHECKING:
    from gcn_core.export.display.notebook_view import NotebookView

_LINE_WIDTH = 100


class ModelReport:
    """The diagnosis of a model, and what was measured of its layers.

    As the last value of a notebook's cell it draws itself, and ``print`` gives its text.

    Attributes
    ----------
    findings : list
        What is wrong, with causes before their effects. Each has a ``kind``, a ``layer`` and a ``text``.
    outputs : dict of str to Tensor
        Each layer's output in evaluation mode, by its module's name, in the order of the calls. A second
        call of ``conv`` is ``conv#2``.
    layers : list
        For each layer that aggregates or has a matrix of weights, its ``name``, ``size``, ``spread``,
        ``energy``, ``gradient`` and ``weight_gradient``.
    notes : list of str
        How the model does, and what could not be judged.
    """

    def __init__(self, name: str, evidence: Evidence, outputs: dict[str, Any]) -> None:
        self.findings: list[Finding] = rules.diagnose(evidence)
        self.outputs = outputs
        self.layers: list[LayerMeasures] = evidence.layers
        self.notes = _describe_performance(evidence)
        self._name = name
        self._graph = evidence.graph

    def save(self, path: str | Path, *, chart: str | None = None) -> None:
        """Write the report, or one of its charts, in the format that the file's extension names.

        Parameters
        ----------
        path : str or Path
            Such as ``report.pdf``, ``report.html`` or ``layers.csv``.
        chart : {"embeddings", "smoothing", "sizes", "gradients"}, optional
        """
        self._shown.save(path, chart=chart)

    def __repr__(self) -> str:
        kinds = ", ".join(finding.kind for finding in self.findings) or _("nothing found")
        return f"ModelReport({self._name}: {kinds})"

    def __str__(self) -> str:
        paragraphs = [self._title, *self._paragraphs]
        return "\n".join(
            textwrap.fill(text, _LINE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
            for text in paragraphs
        )

    def _repr_html_(self) -> str:
        return self._shown._repr_html_()

    @property
    def _title(self) -> str:
        if not self.findings:
            return _("{name}: nothing found", name=self._name)
        return ngettext("{name}: {n} finding", "{name}: {n} findings", len(self.findings), name=self._name)

    @property
    def _paragraphs(self) -> list[str]:
        return [*(f"{finding.kind}: {finding.text}" for finding in self.findings), *self.notes]

    @cached_property
    def _shown(self) -> "NotebookView":
        from gcn_core.export.display.model_view import layers_view
        from gcn_core.export.display.notebook_view import NotebookView

        return NotebookView(layers_view(self.layers, self._graph), self._title, lead=self._paragraphs)


def _describe_performance(evidence: Evidence) -> list[str]:
    graph = evidence.graph
    if not graph.classes:
        return [_("The graph has no labels, so the gradients are those for random classes.")]
    if evidence.class_scores is None:
        return [
            _(
                "The output is {width} wide, but there are {n} classes, so it was not held against the "
                "labels.",
                width=evidence.scores.shape[1],
                n=len(graph.classes),
            )
        ]
    training = evidence.performance(Role.TRAIN)
    if training is None:
        return []
    if not rules.is_trained(evidence):
        return [_("The model looks untrained. If it has been trained, it has learnt next to nothing.")]
    validation = evidence.performance(Role.VALIDATION)
    if validation is None:
        accuracy = _("It is right on {training:.1%} of the training nodes.", training=training.accuracy)
    else:
        accuracy = _(
            "It is right on {training:.1%} of the training nodes, and on {validation:.1%} of the validation "
            "nodes.",
            training=training.accuracy,
            validation=validation.accuracy,
        )
    judged = validation or training
    notes = [
        join_sentences(accuracy, describe_largest_class(judged.largest_class_accuracy)),
        describe_recall(judged, graph),
    ]
    if not rules.has_learnt(evidence):
        notes.append(
            _(
                "It has not learnt its training labels. If no finding explains that, look at the training "
                "loop: "
                "the learning rate, the number of steps, optimizer.zero_grad(), and the loss and its mask."
            )
        )
    return [note for note in notes if note]
