"""Firefox, and WebKit, which is Safari's engine. Playwright cannot drive the ones that a system has."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from gcn_core.state.scenes import Deck
from tests.support.courses import course_html, task_scene
from tests.support.programs import program
from tests.support.server import PATIENCE, free_port


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    # Whatever is not for loopback goes to a port of this machine where nothing listens.
    nowhere = f"127.0.0.1:{free_port()}"
    options.proxy = webdriver.Proxy({"httpProxy": nowhere, "sslProxy": nowhere})
    gecko = program(str(Path(sys.prefix, "gecko", "bin", "geckodriver")), "geckodriver")
    with webdriver.Firefox(options, webdriver.FirefoxService(gecko)) as driver:
        yield driver


@pytest.fixture
def webkit():
    path, screen = program("WebKitWebDriver"), [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as display:
        try:
            env = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
            options = webdriver.WebKitGTKOptions()
            with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(path, env=env)) as driver:
                yield driver
        finally:
            display.terminate()


def wait_for_script(driver, script):
    """Return the value of a JavaScript expression, once that is truthy."""
    return WebDriverWait(driver, PATIENCE, 0.05).until(lambda _: driver.execute_script(f"return {script}"))


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_it_draws_keeps_and_trains(name, request, server, monkeypatch):
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    driver = request.getfixturevalue(name)
    until = partial(wait_for_script, driver)

    def sees(pattern):
        until(f"/{pattern}/.test(document.body.innerText)")

    driver.set_window_size(1280, 900)
    driver.get(f"{server.url}/graph?graph=karate&lang=en")
    canvas = until(
        "document.querySelector('.gcn-tools button:enabled') && document.querySelector('.gcn-surface')"
    )
    corner = [20 - canvas.size[side] // 2 for side in ("width", "height")]
    ActionChains(driver).move_to_element_with_offset(canvas, *corner).click().perform()
    sees("35 nodes")
    until("location.search.includes('graph=own')")
    driver.refresh()
    sees("35 nodes")
    driver.get(f"{server.url}/train?graph=karate&lang=en")
    sees("Step 0 of")
    until("document.querySelector('.st-key-once-train button')").click()
    sees(r"Step [1-9]\d of")
    sees("test accuracy of")
    assert until("document.querySelectorAll('.gcn-plot .point').length") >= 34
    assert (
        until("getComputedStyle(document.querySelector('.gcn-primary')).backgroundColor")
        == "rgb(29, 95, 194)"
    )


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_an_exported_course_marks_switches_and_remembers(name, request, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    driver = request.getfixturevalue(name)
    until = partial(wait_for_script, driver)

    course = tmp_path / "course.html"
    scene = task_scene("gather", settings={"node": "2", "norm": "sum"})
    course.write_bytes(course_html(Deck("", (scene,)), max_work=3_000_000))
    driver.set_window_size(1280, 900)
    driver.get(course.as_uri())
    until("document.querySelector('main[data-step=\"1\"] form input')").send_keys("节点2 = 6/2", Keys.ENTER)
    until("document.body.innerText.includes('Right. Node 2 gets')")
    until("[...document.querySelectorAll('button')].find((button) => button.innerText === 'row')").click()
    until("document.body.innerText.includes('= 3/2.')")
    driver.refresh()
    until("document.querySelector('.gcn-progress .found')")
    assert until("document.querySelectorAll('.gcn-plot .point').length") >= 4
