from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from gcn_core import Graph
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import (
    CoincidingOperators,
    EdgeCases,
    Growth,
    Hub,
    PowerReach,
    SenderCount,
    Spectrum,
    SumRanges,
)
from tests.lessons.test_views import view, words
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
from tests.support.graphs import AWKWARD, OPERATORS, graphs


@checks(EdgeCases, SumRanges, SenderCount, PowerReach)
@on_awkward_graphs
def test_rows_columns_and_edge_cases(graph, choice):
    operator, dense, tilde = (
        subject_of(graph, choice).operator,
        a_hat(graph, *choice),
        a_tilde(graph, choice[1]),
    )
    found = EdgeCases.of(graph, operator)
    assert (
        list(found.empty_rows) == list(np.flatnonzero(~tilde.any(axis=1)))
        and not dense[found.empty_rows].any()
    )
    assert list(found.empty_columns) == [
        j for j in found.empty_rows if tilde[:, j].any() and not dense[:, j].any()
    ]
    assert list(found.looped) == list(np.flatnonzero(graph.adjacency.diagonal() * choice[1]))
    on_odd_cycle = reached(tilde, 2 * len(tilde) + 1).diagonal()
    assert list(found.bipartite) == list(
        np.flatnonzero(~on_odd_cycle & tilde.any(axis=1) & (not graph.directed))
    )
    assert ("arrives" in "".join(sentences.describe_edge_cases(found, graph))) == bool(len(found.empty_rows))

    said = sentences.describe_sums(SumRanges.of(operator.matrix))
    for what, sums in (("row", dense.sum(axis=1)), ("column", dense.sum(axis=0))):
        assert (f"Every {what}" in said) == np.allclose(sums, sums[0], atol=0)
        assert number(said, f"(?i){what} sums (?:run from )?(?:to )?#") == approx(sums.min(), rel=0.01)
    assert SenderCount.of(operator, 0, np.array([0])) == SenderCount(
        np.count_nonzero(dense[0]), dense[0, 0] > 0
    )
    counts = reached(dense, 3).sum(axis=1)
    assert PowerReach.of(operator, np.arange(len(dense)), 3) == PowerReach(counts.min(), counts.max())


@checks(CoincidingOperators)
@on_awkward_graphs
def test_operators_are_said_to_coincide_exactly_if_they_do(graph, choice):
    context = subject_of(graph, choice)
    groups = CoincidingOperators.of(
        {norm: context.operator_for(norm, choice[1]).matrix for norm in POWERS}
    ).groups
    for other in set(POWERS) - {choice[0]}:
        same = np.allclose(a_hat(graph, *choice), a_hat(graph, other, choice[1]), atol=0)
        assert any({choice[0], other} <= set(group) for group in groups) == same


@checks(Hub, Growth)
@on_awkward_graphs
def test_the_derivations_verdicts(graph, choice):
    operator, dense = subject_of(graph, choice).operator, a_hat(graph, *choice)
    found, a = Hub.of(graph, operator), graph.adjacency.toarray()
    said, rows, columns = sentences.describe_hub(found, graph), dense.sum(axis=1), dense.sum(axis=0)

    def has_hub(a):
        degrees = a.sum(axis=1)
        gathers = np.count_nonzero(a - np.diag(a.diagonal()), axis=1).max() > 1
        return len(set(degrees[degrees > 0].round(9))) > 1 or (gathers and a[:, degrees == 0].any())

    assert ("the hub (" in said) == (has_hub(a) or has_hub(a.T))
    if "the hub (" in said:
        degrees = a.sum(axis=0 if "out-degree" in said else 1)
        assert number(said, "degree #") == approx(degrees.max(), rel=0.01) == degrees[found.hub]
        assert degrees[found.leaf] < degrees.max() and degrees[found.leaf] <= degrees[degrees > 0].min()
        assert number(said, "collects (?:only )?#") == approx(rows[found.hub], rel=0.01)
        assert ("just as" in said) == np.isclose(rows[found.hub], rows[found.leaf])
        assert ("collects only" in said) == (rows[found.hub] < rows[found.leaf] - 1e-9)
    if "heard far more" in said:
        assert [number(said, "sums to #"), number(said, "against #")] == approx(
            columns[[found.hub, found.leaf]], rel=0.01
        )
    assert ("forgets" in sentences.describe_self_weight(found, graph)) == (dense[found.hub, found.hub] == 0)

    values = np.linalg.matrix_power(dense, 10).sum(axis=1)
    size, said = np.sqrt(np.mean(values**2)), sentences.describe_growth(Growth.of(operator))
    assert ("explode" in said, "Values shrink" in said, "nothing" in said, "Most values" in said) == (
        size >= 10,
        0 < size <= 0.1,
        size == 0,
        0.1 < size < 10 and (values <= 0.1).mean() > 0.5,
    )
    if "Most values" in said:
        assert number(said, "layers, #") == approx((values <= 0.1).mean(), abs=0.01)
    elif size:
        assert (1 if "just the size" in said else number(said, "(?:are|have) #")) == approx(size, rel=0.05)


@pytest.mark.parametrize("choice", OPERATORS)
@pytest.mark.parametrize("outward", [True, False])
def test_the_centre_of_a_directed_star_is_its_hub(choice, outward):
    star = Graph.from_edges([(1, leaf) if outward else (leaf, 1) for leaf in range(2, 7)], directed=True)
    said = sentences.describe_hub(Hub.of(star, subject_of(star, choice).operator), star)
    assert f"the hub (node 1, {'out' if outward else 'in'}-degree 5)" in said


def test_a_mean_is_not_said_to_grow_because_an_edge_is_lost_in_rounding():
    graph = Graph.from_edges([(1, 2, 1e-30), (2, 3, 1e-30)], directed=True)
    said = sentences.describe_spectrum(Spectrum.of(graph, subject_of(graph, ("row", True)).operator))
    assert "cannot explode" in said and "grow like" not in said


def log_size_of_power(matrix, doublings):
    """log ‖M^(2ⁿ)‖, by squaring."""
    log = 0.0
    for _ in range(doublings):
        matrix = matrix @ matrix
        log, matrix = 2 * log + np.log(matrix.max()), matrix / matrix.max()
    return log


@checks(Spectrum)
@on_awkward_graphs
def test_the_spectrum_foretells_what_high_powers_do(graph, choice):
    dense, found = a_hat(graph, *choice), Spectrum.of(graph, subject_of(graph, choice).operator)
    said = sentences.describe_spectrum(found)
    assert_allclose(np.poly(found.values), np.poly(dense), rtol=1e-6, atol=1e-6)
    if not reached(dense, len(dense)).any():
        layers = int(number(said, "after # layer"))
        assert reached(dense, layers - 1).any() and not reached(dense, layers).any()
        return
    early, late = (log_size_of_power(dense, n) for n in (14, 24))
    assert number(said, "radius is #") == approx(np.exp(late / 2**24), rel=1e-4)
    assert ("values explode" in said, "vanish" in said) == (late > 300, late < -300)
    if abs(late) < 300:
        power = round((late - early) / np.log(2**10))
        fading = (np.linalg.matrix_power(dense, 2**20).sum(axis=1) < 1e-9).sum()
        assert found.power == power and ("neither" in said) == (power == fading == 0)
        if fading and not power:
            assert number(said, "at # node") == fading
    if "next eigenvalue" in said:
        assert number(said, "next eigenvalue is #") == approx(
            np.sort(np.linalg.eigvals(dense).real)[-2], 1e-3, 1e-7
        )


@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_the_radius_of_both_may_be_set_by_a_small_component(name):
    context = ViewContext.of(Settings(graph=name, norm="both"))
    found, h = Spectrum.of(context.graph, context.operator), np.ones(context.graph.n_nodes)
    for _ in range(3000):
        h = context.operator.matrix @ (h / np.linalg.norm(h))
    assert found.radius == approx(np.linalg.norm(h)) and len(found.values) == len(h)


def test_light_weights_turn_the_usual_verdicts_round():
    for norm, verdict in (("sum", "shrink away"), ("both", "explode")):
        assert verdict in words(view("matrices", BREAKERS["light"], view="derive", norm=norm, loops=False))


@given(graphs(directed=True), st.sampled_from(OPERATORS))
@settings(max_examples=30)
def test_the_degrees_shown_make_the_matrix_shown(graph, choice):
    a_hat_shown, ingredients, product = build_view("matrices", subject_of(graph, choice)).charts[1:]
    adjacency, degrees = (table.values for table in ingredients.tables)
    adjacency = adjacency + np.diag(adjacency.diagonal() == 0) * choice[1]
    assert_allclose(
        reduce(np.matmul, (table.values for table in product.tables)), a_hat_shown.tables[0].values
    )
    left, right = (
        np.diag([(d**-p if d else 0) if p else 1 for d in degrees.diagonal()]) for p in POWERS[choice[0]]
    )
    assert_allclose(left @ adjacency @ right, a_hat_shown.tables[0].values)


def test_a_click_among_all_five_explains_the_cell_that_was_clicked():
    board = view("matrices", graph="four-node", view="compare").charts[0].figure
    for trace in (trace for trace in board["data"] if "meta" in trace):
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
        built, holds = (
            view("matrices", graph),
            np.array_equal(a_tilde(graph, True), graph.adjacency.toarray() + np.eye(graph.n_nodes)),
        )
        assert ("A + I" in built.formula) == holds
