"""Neighbour sampling, by clicks."""


def test_a_sample_is_drawn_again(visit):
    user = visit("/message-passing?view=reach&graph=karate")
    user.page.get_by_text("Growth", exact=True).click()
    user.sees("can depend on 21 nodes on average")
    user.is_legible()
    user.page.get_by_text("Sampled", exact=True).click()
    user.sees("samples 3 of its 17 neighbours")
    user.is_legible()
    user.press("Draw again")
    user.page.wait_for_url("**draw=1**")


def test_a_typed_fan_out_is_refused_or_trained_with(visit):
    user = visit("/train?graph=karate&model=sage&pace=full")
    user.at_rest()
    user.unfold("Settings")

    def type_fan_out(text):
        field = user.page.get_by_role("combobox", name="Fan-out")
        field.scroll_into_view_if_needed()  # A menu closes when the sidebar scrolls.
        user.at_rest()
        field.click()
        field.fill(text)
        field.press("Enter")

    type_fan_out("4,3,7")
    user.sees("does not match the model's 2 layers")
    type_fan_out("4, 3")
    user.sees("Each step trains on a mini-batch")
    user.press("Train")
    user.sees("The test accuracy of “GraphSAGE, fan-out 4,3”")
    user.is_legible()
