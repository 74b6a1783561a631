from playwright.sync_api import expect


def trace(name):
    return f"traces.find((each) => each.name === '{name}')"


def click_cell(user, name, row, column):
    block = trace(name)
    user.click_point("model", f"{block}.x0 + {column} * {block}.dx", f"{block}.y0 + {row} * {block}.dy")


def test_one_step_forward_and_backward_and_typed_over(visit):
    user = visit("/model")
    user.sees("L = 0.371")
    user.sees("lowers the loss from 0.371 to 0.31")
    assert (
        user.page.get_by_test_id("stMain").evaluate(
            "(main) => main.querySelector('figcaption').getBoundingClientRect().bottom"
        )
        < 720
    )
    click_cell(user, "Z¹", 0, 0)
    user.sees("0.917 · 1 + 0.333 · (−1) = 0.583")

    click_cell(user, "W⁰", 0, 1)
    user.page.get_by_label("W⁰").fill("1/2")
    user.page.keyboard.press("Enter")
    user.until("model", f"{trace('Z⁰')}.z[1][1] === 1")
    click_cell(user, "X", 0, 0)
    user.page.keyboard.type("9")
    user.page.keyboard.press("Escape")
    click_cell(user, "X", 1, 0)
    user.page.keyboard.type("5\n")
    user.until("model", f"{trace('ÂX')}.z[1][0] === 3")

    user.context.set_offline(True)
    headings = "plot.textContent.match(/W⁰|∂H|∂Z⁰|weights/g).length"
    before = user.until("model", headings)
    for frame in (13, 14, 15, 13, 7):
        user.page.get_by_role("slider", name="Frame").fill(str(frame))
        user.page.evaluate("new Promise(requestAnimationFrame)")
    assert user.until("model", headings) == before, "no heading is lost on the way through Update and Run"
    user.press("Update")
    user.sees("With the new weights, L =")
    user.page.get_by_text("PyTorch").click()
    expect(user.page.locator(".gcn-code pre")).to_contain_text("torch.optim.SGD")
