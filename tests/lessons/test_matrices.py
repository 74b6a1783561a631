"""The Matrices page's findings and sentences about Â, checked against dense matrices."""

import re
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from gcn_core import Graph
from gcn_core.lessons.catalogue import PAGES, Settings, build_view, resolve_moved_view, view_title
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import (
    CoincidingOperators,
    EdgeCases,
    Entries,
    Growth,
    Hub,
    NodeOutput,
    PowerReach,
    SenderCount,
    Spectrum,
    SumRanges,
)
from tests.support.dense import (
    BREAKERS,
    POWERS,
    a_hat,
    a_tilde,
    checks,
    number,
    on_awkward_graphs,
    reached,
    subject_of,
)
from tests.support.graphs import AWKWARD, OPERATORS, features, graphs
from tests.support.sizes import examples
from tests.support.views import view, words


@checks(EdgeCases, SumRanges, SenderCount, PowerReach)
@on_awkward_graphs
def test_rows_columns_and_edge_cases(graph, choice):
    norm, loops = choice
    operator = subject_of(graph, choice).operator
    dense = a_hat(graph, norm, loops)
    tilde = a_tilde(graph, loops)

    cases = EdgeCases.of(graph, operator)
    receives = tilde.any(axis=1)
    assert list(cases.empty_rows) == list(np.flatnonzero(~receives))
    assert not dense[cases.empty_rows].any()
    silenced = [j for j in cases.empty_rows if tilde[:, j].any() and not dense[:, j].any()]
    assert list(cases.empty_columns) == silenced
    looped = list(np.flatnonzero(graph.adjacency.diagonal())) if loops else []
    assert list(cases.looped) == looped
    on_odd_cycle = reached(tilde, 2 * len(tilde) + 1).diagonal()
    bipartite = [] if graph.directed else list(np.flatnonzero(~on_odd_cycle & receives))
    assert list(cases.bipartite) == bipartite
    notes = "".join(sentences.describe_edge_cases(cases, graph))
    assert ("row of Â is 0" in notes or "rows of Â are 0" in notes) == bool(len(cases.empty_rows))

    caption = sentences.describe_sums(SumRanges.of(operator.matrix))
    for kind, sums in (("row", dense.sum(axis=1)), ("column", dense.sum(axis=0))):
        assert (f"Every {kind}" in caption) == np.allclose(sums, sums[0], atol=0)
        assert number(caption, f"(?i){kind} sums (?:range from )?(?:to )?#") == approx(sums.min(), rel=0.01)

    expected = SenderCount(senders=np.count_nonzero(dense[0]), drawn=dense[0, 0] > 0)
    assert SenderCount.of(operator, node=0, shown=np.array([0])) == expected
    counts = reached(dense, 3).sum(axis=1)
    assert PowerReach.of(operator, np.arange(len(dense)), power=3) == PowerReach(counts.min(), counts.max())


@checks(CoincidingOperators)
@on_awkward_graphs
def test_operators_are_said_to_coincide_exactly_if_they_do(graph, choice):
    norm, loops = choice
    context = subject_of(graph, choice)
    matrices = {name: context.operator_for(name, loops).matrix for name in POWERS}
    groups = CoincidingOperators.of(matrices).groups
    for other in set(POWERS) - {norm}:
        are_equal = np.allclose(a_hat(graph, norm, loops), a_hat(graph, other, loops), atol=0)
        assert any({norm, other} <= set(group) for group in groups) == are_equal

    distinct = []
    for dense in (a_hat(graph, name, loops) for name in POWERS):
        if not any(np.allclose(dense, other, atol=0) for other in distinct):
            distinct.append(dense)
    answer = sentences.describe_coinciding(CoincidingOperators.of(matrices))
    assert (1 if "the same matrix" in answer else number(answer, "give #")) == len(distinct)


def has_hub(a):
    """Return whether the row sums above 0 differ, or a node gathers from several and some node only sends."""
    degrees = a.sum(axis=1)
    degrees_differ = len(set(degrees[degrees > 0].round(9))) > 1
    gathers_from_several = np.count_nonzero(a - np.diag(a.diagonal()), axis=1).max() > 1
    some_only_send = a[:, degrees == 0].any()
    return degrees_differ or (gathers_from_several and some_only_send)


@checks(Hub, Growth)
@on_awkward_graphs
def test_the_derivations_verdicts(graph, choice):
    operator = subject_of(graph, choice).operator
    dense = a_hat(graph, *choice)
    a = graph.adjacency.toarray()
    row_sums = dense.sum(axis=1)
    column_sums = dense.sum(axis=0)

    found = Hub.of(graph, operator)
    caption = sentences.describe_hub(found, graph)
    assert ("the hub (" in caption) == (has_hub(a) or has_hub(a.T))
    if "the hub (" in caption:
        degrees = a.sum(axis=0 if "out-degree" in caption else 1)
        assert number(caption, "degree #") == approx(degrees.max(), rel=0.01) == degrees[found.hub]
        assert degrees[found.leaf] < degrees.max()
        assert degrees[found.leaf] <= degrees[degrees > 0].min()
        assert number(caption, "receives (?:only )?#") == approx(row_sums[found.hub], rel=0.01)
        assert ("just as" in caption) == np.isclose(row_sums[found.hub], row_sums[found.leaf])
        assert ("receives only" in caption) == (row_sums[found.hub] < row_sums[found.leaf] - 1e-9)
    if "sends far more" in caption:
        assert number(caption, "sums to #") == approx(column_sums[found.hub], rel=0.01)
        assert number(caption, "compared with #") == approx(column_sums[found.leaf], rel=0.01)
    assert ("loses" in sentences.describe_self_weight(found, graph)) == (dense[found.hub, found.hub] == 0)

    values = np.linalg.matrix_power(dense, 10).sum(axis=1)
    size = np.sqrt(np.mean(values**2))
    shrunk_share = (values <= 0.1).mean()
    caption = sentences.describe_growth(Growth.of(operator))
    assert ("explode" in caption) == (size >= 10)
    assert ("The values vanish" in caption) == (0 < size <= 0.1)
    assert ("all values are 0" in caption) == (size == 0)
    assert ("Most values" in caption) == (0.1 < size < 10 and shrunk_share > 0.5)
    if "Most values" in caption:
        assert number(caption, "layers, #") == approx(shrunk_share, abs=0.01)
    elif size:
        stated_size = 1 if "exactly" in caption else number(caption, "are #")
        assert stated_size == approx(size, rel=0.05)


@pytest.mark.parametrize("choice", OPERATORS)
@pytest.mark.parametrize("outward", [True, False])
def test_the_centre_of_a_directed_star_is_its_hub(choice, outward):
    edges = [(1, leaf) for leaf in range(2, 7)]
    if not outward:
        edges = [(leaf, centre) for centre, leaf in edges]
    star = Graph.from_edges(edges, directed=True)
    caption = sentences.describe_hub(Hub.of(star, subject_of(star, choice).operator), star)
    assert f"the hub (node 1, {'out' if outward else 'in'}-degree 5)" in caption


def test_a_mean_is_not_said_to_grow_because_an_edge_is_lost_in_rounding():
    graph = Graph.from_edges([(1, 2, 1e-30), (2, 3, 1e-30)], directed=True)
    caption = sentences.describe_long_run(Spectrum.of(graph, subject_of(graph, ("row", True)).operator))
    assert "cannot explode" in caption and "grow like" not in caption


def log_size_of_power(matrix, doublings):
    """Return log ‖M^(2ⁿ)‖ for n doublings, rescaling after each squaring so that nothing overflows."""
    log_size = 0.0
    for _ in range(doublings):
        matrix = matrix @ matrix
        log_size = 2 * log_size + np.log(matrix.max())
        matrix = matrix / matrix.max()
    return log_size


@checks(Spectrum)
@on_awkward_graphs
def test_the_spectrum_foretells_what_high_powers_do(graph, choice):
    dense = a_hat(graph, *choice)
    found = Spectrum.of(graph, subject_of(graph, choice).operator)
    caption = f"{sentences.describe_long_run(found)} {sentences.describe_other_eigenvalues(found)}"
    assert_allclose(np.poly(found.values), np.poly(dense), rtol=1e-6, atol=1e-6)
    if not reached(dense, len(dense)).any():
        layers = int(number(caption, "after # layer"))
        assert reached(dense, layers - 1).any() and not reached(dense, layers).any()
        return
    early = log_size_of_power(dense, doublings=14)
    late = log_size_of_power(dense, doublings=24)
    assert number(caption, "of Â, is #") == approx(np.exp(late / 2**24), rel=1e-4)
    assert ("values explode" in caption) == (late > 300)
    assert ("vanish" in caption) == (late < -300)
    if abs(late) < 300:
        power = round((late - early) / np.log(2**10))
        fading = (np.linalg.matrix_power(dense, 2**20).sum(axis=1) < 1e-9).sum()
        assert found.power == power
        assert ("neither" in caption) == (power == fading == 0)
        if fading and not power:
            assert number(caption, "at # node") == fading
    if "second largest" in caption:
        second_largest = np.sort(np.linalg.eigvals(dense).real)[-2]
        assert number(caption, "second largest eigenvalue is #") == approx(second_largest, rel=1e-3, abs=1e-7)


@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_the_radius_of_both_may_be_set_by_a_small_component(name):
    context = ViewContext.of(Settings(graph=name, norm="both"))
    found = Spectrum.of(context.graph, context.operator)
    h = np.ones(context.graph.n_nodes)
    for _ in range(3000):  # This is power iteration.
        h = context.operator.matrix @ (h / np.linalg.norm(h))
    assert found.radius == approx(np.linalg.norm(h))
    assert len(found.values) == len(h)


def test_light_weights_turn_the_usual_verdicts_round():
    for norm, verdict in (("sum", "values vanish"), ("both", "values explode")):
        assert verdict in words(view("matrices", BREAKERS["light"], view="derive", norm=norm, loops=False))


def inverse_degree_matrix(degrees, power):
    """Return the degree matrix to the power of −power, where a degree of 0 has the inverse 0."""
    if not power:
        return np.eye(len(degrees))
    diagonal = degrees.diagonal()
    inverses = np.zeros(len(diagonal))
    inverses[diagonal > 0] = diagonal[diagonal > 0] ** -power
    return np.diag(inverses)


@given(graphs(directed=True), st.sampled_from(OPERATORS))
@examples(30)
def test_the_degrees_shown_make_the_matrix_shown(graph, choice):
    norm, loops = choice
    _network, a_hat_chart, ingredients, product = build_view("matrices", subject_of(graph, choice)).charts
    a_hat_shown = a_hat_chart.tables[0].values
    factors = [table.values for table in product.tables]
    assert_allclose(reduce(np.matmul, factors), a_hat_shown)

    adjacency, degrees = (table.values for table in ingredients.tables)
    if loops:
        adjacency = adjacency + np.diag(adjacency.diagonal() == 0)
    left, right = (inverse_degree_matrix(degrees, power) for power in POWERS[norm])
    assert_allclose(left @ adjacency @ right, a_hat_shown)


def test_a_click_among_all_five_explains_the_cell_that_was_clicked():
    figure = view("matrices", graph="four-node", view="compare").charts[0].figure
    clickable_traces = [trace for trace in figure["data"] if "meta" in trace]
    for trace in clickable_traces:
        click = trace["meta"]["also"] | {"node": "1", "sender": "3"}
        after = view("matrices", graph="four-node", view="compare", **click)
        assert float(after.formula.split()[-1]) == approx(trace["z"][0][2], rel=1e-3)
        assert len(after.charts[0].figure["layout"]["shapes"]) == 1


def test_the_equations_in_a_window_on_a_large_graph_multiply_out():
    gather = view("matrices", graph="cora", view="layer").charts[1]
    a_hat_shown, h, rest, result = (table.values for table in gather.tables)
    assert_allclose(a_hat_shown @ h + rest, result)
    result, _ingredients, product = view("matrices", graph="cora").charts[1:4]
    left, middle, right = (table.values for table in product.tables)
    assert_allclose(left @ middle @ right, result.tables[0].values)


def test_a_plus_i_is_claimed_only_where_it_holds():
    for graph in (AWKWARD["only loops"], AWKWARD["bipartite"]):
        a_plus_i = graph.adjacency.toarray() + np.eye(graph.n_nodes)
        holds = np.array_equal(a_tilde(graph, loops=True), a_plus_i)
        assert ("A + I" in view("matrices", graph).formula) == holds


@checks(Entries)
@on_awkward_graphs
def test_the_answer_says_what_a_hat_is_and_counts_its_entries(graph, choice):
    _norm, loops = choice
    dense = a_hat(graph, *choice)
    tilde = a_tilde(graph, loops)
    found = Entries.of(graph, subject_of(graph, choice).operator)
    answer = sentences.describe_entries(found, format_weight="{:.12f}".format)
    assert ("with self-loops" in answer) == (not np.array_equal(tilde, graph.adjacency.toarray()))
    assert ("normalised" in answer) == (not np.allclose(dense, tilde, atol=0))
    assert ("every entry is 0" in answer) == (not dense.any())
    if dense.any():
        assert number(answer, "has # non-zero") == np.count_nonzero(dense)
        assert number(answer, "out of #") == dense.size
        assert number(answer, "(?:from|each is|which is) #") == approx(dense[dense > 0].min())
        assert number(answer, r"#\.$") == approx(dense.max())


@on_awkward_graphs
def test_normalisation_is_said_to_help_only_where_it_does(graph, choice):
    norm, loops = choice
    context = subject_of(graph, choice)

    def values_after_ten_layers(name):
        return np.linalg.matrix_power(a_hat(graph, name, loops), 10).sum(axis=1)

    values = values_after_ten_layers(norm)
    size = np.sqrt(np.mean(values**2))
    plain = None if norm == "sum" else Growth.of(context.operator_for("sum", loops))
    answer = sentences.describe_normalisation(Growth.of(context.operator), plain)
    if norm == "sum":
        assert ("keep growing" in answer) == (size >= 10)
        return
    plain_size = np.sqrt(np.mean(values_after_ten_layers("sum") ** 2))
    is_steady = 0.1 < size < 10 and (values <= 0.1).mean() <= 0.5
    has_runaway_node = values.max() >= 10 and plain_size < 10
    assert ("does not keep" in answer) == (not is_steady or has_runaway_node)
    assert ("from exploding" in answer) == (is_steady and plain_size >= 10)
    assert number(answer, "(?:their size by|all end at) #") == approx(plain_size, rel=0.01)


def test_one_node_that_grows_tenfold_is_not_called_steady():
    star = Graph.from_edges([(leaf, 0) for leaf in range(1, 101)], directed=True)
    answer = view("matrices", star, operator_lens="derivation").answer
    peak = np.linalg.matrix_power(a_hat(star, "sym", True), 10).sum(axis=1).max()
    assert "does not keep" in answer and number(answer, "# times at one node") == approx(peak, rel=0.01)


def test_the_range_of_a_weighted_graphs_entries_is_given_in_decimals():
    graph = Graph.from_edges([("a", "b", 10), ("b", "c", 0.1), ("c", "d", 5), ("a", "c", 0.5)])
    answer = view("matrices", graph).answer
    assert "√" not in answer and number(answer, r"to #\.$") == approx(
        a_hat(graph, "sym", True).max(), rel=0.01
    )


def vectors_in(text):
    return [np.array(each.replace("−", "-").split(", "), float) for each in re.findall(r"\[(.*?)\]", text)]


@checks(NodeOutput)
@given(graphs(), st.sampled_from(OPERATORS))
@examples(30)
def test_the_answer_about_one_layer_is_a_row_of_the_dense_product(graph, choice):
    x = features(graph, 2).round(1)
    graph = replace(graph, features=x, feature_names=())
    context = subject_of(graph, choice, view="layer", node=graph.ids[0], w0="1,-2;3,1")
    answer = build_view("matrices", context).answer
    row = a_hat(graph, *choice)[0]
    assert ("nothing to aggregate" in answer) == (not row.any())
    assert_allclose(vectors_in(answer)[-1], np.maximum(row @ x @ [[1, -2], [3, 1]], 0), atol=0.006)
    if row.any():
        assert number(answer, "aggregates # row") == np.count_nonzero(row)
        assert_allclose(vectors_in(answer)[0], row @ x, atol=0.006)
    without_weights = build_view("matrices", context.with_settings(figures=("aggregate",))).answer
    assert_allclose(vectors_in(without_weights), [row @ x], atol=0.006)


def click_on(trace, row, column):
    """Return the changes that the browser sends for a click on a cell."""
    meta = trace["meta"]
    return meta["also"] | {meta["row"]: meta["rows"][row], meta["column"]: meta["columns"][column]}


@pytest.mark.parametrize("graph", ["worked", "cora"])
@pytest.mark.parametrize("name", ["ÂHW", "H′"])
def test_a_click_on_a_result_of_the_weights_shows_terms_that_add_up_to_it(graph, name):
    traces = view("matrices", graph=graph, view="layer").charts[2].figure["data"]
    [trace] = [each for each in traces if each.get("name") == name]
    for row, column in np.ndindex(4, 2):
        after = view("matrices", graph=graph, view="layer", **click_on(trace, row, column))
        assert after.formula.startswith("H'" if name == "H′" else r"(\hat A H W)")
        products = re.findall(r"(-?[\d.]+)\)? \\cdot \(?(-?[\d.]+)", after.formula)
        total = sum(float(left) * float(right) for left, right in products)
        assert len(products) == 2
        assert (max(total, 0) if name == "H′" else total) == approx(trace["z"][row][column], abs=0.03)
        stated = re.search(r"(?:=|approx) (-?[\d.]+)(?:$| \\qquad)", after.formula)[1]
        assert float(stated) == approx(trace["z"][row][column], rel=1e-3)


@pytest.mark.parametrize(("graph", "is_x"), [("worked", True), ("karate", False), ("cora", False)])
def test_the_layer_claims_of_h_only_what_holds(graph, is_x):
    built = view("matrices", graph=graph, view="layer")
    [h] = [trace for trace in built.charts[1].figure["data"] if trace.get("name") == "H"]
    assert ("meta" in h) == ("cell of H" in words(built)) == is_x
    assert ("H holds the node features" in words(built)) == is_x


@pytest.mark.parametrize(("graph", "inputs"), [("worked", "own"), ("six-node", "number"), ("cora", "own")])
def test_the_numbers_of_one_layer_are_large_enough_to_read(graph, inputs):
    _network, *charts = view("matrices", graph=graph, features=inputs, view="layer").charts
    heatmaps = [trace for chart in charts for trace in chart.figure["data"] if trace["type"] == "heatmap"]
    assert min(trace["textfont"]["size"] for trace in heatmaps) >= 12


@pytest.mark.parametrize(
    ("settings", "chart", "asks"),
    [
        ({"view": "derive"}, "measurements", "Why"),
        ({"view": "derive", "five": True}, "five-operators", "five"),
        ({"view": "compare"}, "five-operators", "five"),
        ({"view": "operator", "five": True}, "product", "become"),
    ],
)
def test_a_stored_link_to_a_normalisation_view_keeps_its_picture(settings, chart, asks):
    assert chart in [each.name for each in view("matrices", **settings).charts]
    assert asks in view_title("matrices", resolve_moved_view("matrices", Settings(**settings)))


def test_the_button_leads_from_the_plain_sum_to_the_gcn():
    toolbar = PAGES["matrices"].views["operator"].toolbar
    settings = Settings(operator_lens="derivation")
    visited = []
    for _press in range(6):
        _lenses, button = toolbar(ViewContext.of(settings))
        settings = settings.with_changes(button.changes)
        visited.append((settings.norm, settings.loops))
    assert visited == [*((norm, False) for norm in POWERS), ("sym", True)]
