"""The findings about neighbour sampling, put into words."""

from collections.abc import Sequence

from gcn_core.lessons.message_passing.sampling.findings import N_DRAWS, Estimates, Growth, SampledTree
from gcn_core.maths.sampling import tree_level_sizes
from gcn_core.text.notation import format_decimal, format_percent
from gcn_core.text.translation import _, join_sentences, join_with_and, ngettext


def format_mean(mean: float, is_exact: bool) -> str:
    """Format a mean number of nodes. An estimate gets only two significant digits.

    >>> format_mean(4.898, True), format_mean(2245.3, True), format_mean(2245.3, False)
    ('4.9', '2,245', '2,200')
    """
    if mean < 10:
        return format_decimal(mean, digits=2)
    rounded = mean if is_exact else float(f"{mean:.2g}")
    return f"{rounded:,.0f}"


def describe_growth(growth: Growth, fan_outs: Sequence[int]) -> str:
    """Say how many nodes lie within as many hops as there are fan-outs, and how many a sample can have."""
    hops = len(fan_outs)
    mean = growth.means[hops - 1]
    if mean == 1:
        return _("No edge joins two nodes here, so no neighbourhood grows and there is nothing to sample.")
    holes = {"mean": format_mean(mean, growth.is_exact), "share": format_percent(mean / growth.n_nodes)}
    if growth.is_exact:
        problem = ngettext(
            "With {n} layer, a node's embedding can depend on {mean} nodes on average, which is {share} of "
            "the graph.",
            "With {n} layers, a node's embedding can depend on {mean} nodes on average, which is {share} of "
            "the graph.",
            hops,
            **holes,
        )
    else:
        problem = ngettext(
            "With {n} layer, a node's embedding can depend on about {mean} nodes on average, which is "
            "{share} of the graph.",
            "With {n} layers, a node's embedding can depend on about {mean} nodes on average, which is "
            "{share} of the graph.",
            hops,
            **holes,
        )
    return join_sentences(problem, _describe_bound(fan_outs, growth.n_nodes))


def _describe_bound(fan_outs: Sequence[int], n_nodes: int) -> str:
    bound = sum(tree_level_sizes(fan_outs))
    if bound >= n_nodes:
        return _(
            "Sampling with these fan-outs allows up to {bound:,} nodes, which is no limit on a graph this "
            "small.",
            bound=bound,
        )
    if len(fan_outs) == 1:
        return _(
            "Sampling with a fan-out of {fan_out} keeps even the worst case to {bound} nodes, on any graph.",
            fan_out=fan_outs[0],
            bound=bound,
        )
    return _(
        "Sampling {fan_outs} neighbours per node at successive hops keeps even the worst case to {bound:,} "
        "nodes, on any graph.",
        fan_outs=join_with_and(map(str, fan_outs)),
        bound=bound,
    )


def describe_counting(growth: Growth, directed: bool) -> str:
    """Say which nodes the means count, and over which they are taken."""
    sentences = [_("Each count includes the node itself.")]
    if directed:
        sentences.append(_("Only nodes whose arrows lead to it are counted."))
    if not growth.is_exact:
        sentences.append(
            _(
                "The means are estimated from {some:,} of the {all:,} nodes.",
                some=growth.n_counted,
                all=growth.n_nodes,
            )
        )
    return join_sentences(*sentences)


def describe_sample(tree: SampledTree, estimates: Estimates, name: str) -> str:
    """Say how many nodes the named node's sample has, and how good its estimate of the aggregate is."""
    if not estimates.n_neighbours:
        return _("No other node sends a message to node {name}, so there is nothing to sample.", name=name)
    size = ngettext(
        "This sample uses {some:,} of the {all:,} nodes within {n} hop of node {name}.",
        "This sample uses {some:,} of the {all:,} nodes within {n} hops of node {name}.",
        tree.hops,
        some=tree.n_sampled,
        all=tree.n_full,
        name=name,
    )
    exact = format_decimal(estimates.exact)
    if estimates.n_sampled == estimates.n_neighbours:
        quality = _(
            "The fan-out covers all of that node's own neighbours, so its aggregate in the first layer is "
            "exact: {exact}.",
            exact=exact,
        )
    elif not estimates.vary:
        quality = _(
            "Its aggregate in the first layer is {exact}, and all {draws:,} draws give the same estimate, "
            "{estimate}.",
            exact=exact,
            draws=N_DRAWS,
            estimate=format_decimal(estimates.mean),
        )
    else:
        quality = _(
            "It estimates that node's aggregate in the first layer as {estimate}, against the exact {exact}. "
            "Such estimates are noisy, but right on average.",
            estimate=format_decimal(estimates.on_view),
            exact=exact,
        )
    return join_sentences(size, quality)


def describe_tree(estimates: Estimates, name: str, has_loop: bool) -> str:
    """Say how the root makes up for the neighbours that it has left out."""
    loop = _("Self-loops are always kept, and are not shown.") if has_loop else ""
    if estimates.n_sampled == estimates.n_neighbours:
        return loop
    scaling = _(
        "Node {name} samples {some} of its {all:,} neighbours, and scales their messages by {all:,}/{some}.",
        name=name,
        some=estimates.n_sampled,
        all=estimates.n_neighbours,
    )
    return join_sentences(scaling, loop)


def describe_spread(estimates: Estimates) -> str:
    """Give the mean and the standard deviation of the estimates."""
    if not estimates.vary:
        return _("All {draws:,} draws give the same value.", draws=N_DRAWS)
    return _(
        "Over {draws:,} draws, the mean is {mean} and the standard deviation is {deviation}.",
        draws=N_DRAWS,
        mean=format_decimal(estimates.mean),
        deviation=format_decimal(estimates.deviation, digits=2),
    )
