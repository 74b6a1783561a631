"""The two pictures of neighbour sampling: the problem that it solves, and one sample."""

from itertools import accumulate

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import short_name
from gcn_core.graphs.projection import printable_features
from gcn_core.graphs.structure import neighbour_counts
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.message_passing.sampling import figures, sentences
from gcn_core.lessons.message_passing.sampling.findings import GROWTH_HOPS, Estimates, Growth, SampledTree
from gcn_core.lessons.message_passing.settings import MAX_MESSAGE_FEATURES, PassingSettings
from gcn_core.maths.sampling import NeighbourSampler, tree_level_sizes
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _, join_sentences


def growth_view(context: ViewContext[PassingSettings]) -> View:
    """Show how many nodes lie within each number of hops, beside the most that a sample can have."""
    graph = context.graph
    settings = context.settings
    growth = cached(("neighbourhood growth", graph.fingerprint), lambda: Growth.of(graph))
    _root, *bounds = accumulate(tree_level_sizes(settings.tree_fan_outs(GROWTH_HOPS)))
    rows = [list(row) for row in zip(range(1, GROWTH_HOPS + 1), growth.means, bounds, strict=True)]
    chart = Chart(
        "growth",
        figures.growth_figure(growth, bounds),
        sentences.describe_counting(growth, graph.directed),
        tables=(Table(["hops", "mean_nodes", "most_sampled_nodes"], rows),),
    )
    subject = latex_words(_("nodes in a sampled tree"))
    fan_out = latex_words(_("the fan-out at hop k"))
    return View(
        [[chart]],
        formula=rf"{subject} \le 1 + f_1 + f_1 f_2 + f_1 f_2 f_3 + \dots \qquad f_k: {fan_out}",
        answer=sentences.describe_growth(growth, settings.tree_fan_outs(settings.hops)),
    )


def sampled_node(context: ViewContext[PassingSettings]) -> int:
    """Return the selected node or, without one, the node with the most neighbours to sample from."""
    selected = context.node_index(context.settings.node)
    if selected is not None:
        return selected
    return int(neighbour_counts(context.graph).argmax())


def sample_view(context: ViewContext[PassingSettings]) -> View:
    """Show one sampled tree of a node, beside the spread of the estimates of that node's aggregate."""
    graph = context.graph
    settings = context.settings
    matrix = context.operator.matrix
    node = sampled_node(context)
    fan_outs = settings.tree_fan_outs(settings.hops)
    sampler = NeighbourSampler(matrix)
    sample = sampler.sample(np.array([node]), fan_outs, np.random.default_rng([settings.draw, node]))
    sampled = SampledTree.of(sampler, sample, matrix)
    x = printable_features(graph.inputs, MAX_MESSAGE_FEATURES)[:, 0]
    estimates = Estimates.of(sampler, sample, matrix, x, fan_outs)

    name = short_name(graph, node)
    tree = figures.drawn_tree(graph, sampled)
    has_loop = bool(sampler.loop_weights[sample.nodes].any())
    tree_chart = Chart(
        "sampled-tree",
        figures.sampled_tree_figure(tree, sampled.repeats),
        sentences.describe_tree(estimates, name, has_loop),
        tables=(tree.table(),),
    )
    estimates_chart = Chart(
        "estimates", figures.estimates_figure(estimates), sentences.describe_spread(estimates)
    )
    if graph.inputs.shape[1] <= MAX_MESSAGE_FEATURES:
        meaning_of_x = _("Here x is each node's first feature.")
    else:
        meaning_of_x = _("Here x is a fixed random mix of each node's features.")
    bias = _(
        "The aggregate is unbiased, but a network's output is not, because its activations are not linear."
    )
    return View(
        [[tree_chart, estimates_chart]],
        formula=_estimate_formula(),
        footnotes=[join_sentences(meaning_of_x, bias)],
        answer=sentences.describe_sample(sampled, estimates, name),
    )


def _estimate_formula() -> str:
    neighbours = latex_words(_("neighbours"))
    sampled = latex_words(_("sampled neighbours"))
    return (
        rf"\textstyle\sum_j \hat A_{{ij}} x_j \approx \hat A_{{ii}} x_i + \frac{{|N_i|}}{{|S_i|}} "
        rf"\sum_{{j \in S_i}} \hat A_{{ij}} x_j \qquad N_i: {neighbours} \qquad S_i: {sampled}"
    )
