"""Explaining a prediction, by clicks."""

from playwright.sync_api import expect


def test_clicks_choose_a_node_and_take_an_edge_and_a_feature_away(visit):
    user = visit("/train?view=why&graph=karate&node=8")
    user.sees("Node 8 is predicted to be")
    user.is_legible()
    nodes = "traces.find((trace) => trace.name == 'nodes')"
    user.click_point("neighbourhood", f"{nodes}.x[11]", f"{nodes}.y[11]", on=nodes)
    user.sees("Node 11 is predicted to be")

    marks = "plot.data.find((trace) => trace.meta?.row == 'clicked_edge')"
    user.click_point("neighbourhood", f"{marks}.x[0]", f"{marks}.y[0]", on=marks)
    user.sees("Without the edge 0–1,")
    bars = "plot.data.find((trace) => trace.meta?.row == 'clicked_feature')"
    user.click_point("effects", f"{bars}.x[0] / 2", "0", on=bars)
    user.sees("Without the edge 0–1 and the feature")

    user.press("Put everything back")
    user.sees("Node 11 is predicted to be")
    expect(user.page.get_by_role("button", name="Put everything back")).to_be_hidden()


def test_attention_leads_from_a_gcn_to_a_graph_where_it_matters(visit):
    user = visit("/train?view=why&graph=karate&node_lens=attention")
    user.sees("Choose GAT")
    user.press("Train the paper's GAT")
    user.sees("of its coefficients")
    user.press("Try noisy neighbours")
    user.sees("It helps")
    user.at_rest()
    user.is_legible()


def test_a_new_node_is_joined_by_a_click_and_given_typed_features(visit):
    user = visit("/train?view=why&graph=worked&node_lens=new&new_edges=0")
    user.sees("It is joined to 1 node.")
    nodes = "traces.find((trace) => trace.name == 'nodes')"
    user.click_point("new-node", f"{nodes}.x[3]", f"{nodes}.y[3]", on=nodes)
    user.sees("It is joined to 2 nodes.")
    field = user.page.get_by_label("Or type its features", exact=True)
    field.fill("0, 9")
    field.press("Enter")
    user.sees("the new node is predicted to be “1”")
    user.sees("The new node has the typed features.")
    user.is_legible()
