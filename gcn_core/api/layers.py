"""The public function that checks a user's GCN layer."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gcn_core.errors import ExplorerError
from gcn_core.runtime.console_progress import console_progress
from gcn_core.text.translation import _

if TYPE_CHECKING:
    from gcn_core.api.layer_report import LayerReport


def check_layer(
    layer: Callable[[int, int], Any],
    *,
    forward: Callable[[Any, Any], Any] | None = None,
    raw_adjacency: bool = False,
) -> "LayerReport":
    """Compare a layer with that of a GCN, σ(ÂXW), on small graphs, and name its mistakes.

    Only the layer's behaviour counts, not how it is written. It may have a bias, dropout and any activation
    after W. The random state of PyTorch, NumPy and Python is left as it was.

    Parameters
    ----------
    layer : class or function
        ``layer(in_features, out_features)`` must build a ``torch.nn.Module``. That is called as
        ``module(x, edge_index)``, or as the parameters of its ``forward`` ask: with an adjacency matrix, a
        ``Data``, or ``edge_weight``.
    forward : function, optional
        Calls the module in any other way, as ``forward(module, data)``. ``data`` is a PyG ``Data`` with
        ``x``, ``edge_index`` and ``edge_weight``, which is None unless the graph is weighted.
    raw_adjacency : bool, default False
        Whether a layer that takes a matrix must itself add the self-loops and normalise. By default, one
        that only multiplies by its matrix is checked with Â, and the report says so.

    Returns
    -------
    LayerReport
        Its ``findings`` each have a ``kind`` and a ``text``, and there are none for a right layer. An
        exception in the layer is a finding too. Print the report, or let a notebook draw it.

    Raises
    ------
    ExplorerError
        If ``layer`` does not build a module from two numbers, or if it is unclear how to call the module.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> from torch_geometric.nn import GCNConv
    >>> gcn.check_layer(GCNConv).findings
    []
    >>> report = gcn.check_layer(lambda n_in, n_out: GCNConv(n_in, n_out, add_self_loops=False))
    >>> [finding.kind for finding in report.findings]
    ['no-self-loops']
    """
    from gcn_core.api.layer_report import LayerReport
    from gcn_core.learning.layer_check.checker import judge_layer

    _require_factory(layer)
    with console_progress(_("Checking the layer")):
        return LayerReport(judge_layer(layer, forward, allow_a_hat=not raw_adjacency))


def _require_factory(layer: Any) -> None:
    is_built_already = hasattr(layer, "forward") and not inspect.isclass(layer)
    if is_built_already or not callable(layer):
        raise ExplorerError(
            _("Give the layer's class, as in check_layer(MyLayer). The check builds layers of its own sizes.")
        )
    try:
        inspect.signature(layer).bind(1, 1)
    except TypeError as error:
        raise ExplorerError(
            _(
                "The layer cannot be built from its two sizes alone ({error}). Say how to build it, as in "
                "check_layer(lambda n_in, n_out: MyLayer(n_in, n_out, …)).",
                error=error,
            )
        ) from error
