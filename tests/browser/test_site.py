"""The static site, on a plain web server and under a path."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gcn_core.state.lectures import COURSE_NAME, load_lecture
from gcn_core.text.languages import use_language
from gcn_core.text.translation import _
from tests.browser.student import UPRIGHT_TABLET, Student
from tests.support.site import built_site


@pytest.fixture
def front_page(tmp_path_factory):
    handler = partial(SimpleHTTPRequestHandler, directory=built_site(tmp_path_factory).parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}/some/path/"
        host.shutdown()


def test_a_visitor_tries_the_course_in_both_languages_and_reads_on(browser, front_page):
    student = Student(browser, front_page, **UPRIGHT_TABLET)
    page = student.page
    page.on("response", lambda response: response.status < 400 or student.faults.append(response.url))
    page.goto(front_page)
    page.get_by_text("Start the course").tap()
    student.is_at(1).solve(load_lecture(COURSE_NAME).scenes[0].task_question())

    page.go_back()
    page.get_by_role("link", name="中文").tap()
    student.sees("开始学习课程")
    assert student.fits_the_width()
    page.get_by_text("开始学习课程").tap()
    with use_language("zh"):
        student.is_at(1).is_told("right", _("Right."))
        assert _("Right.") != "Right."
    page.go_back()
    page.get_by_text("阅读手册").tap()
    page.get_by_role("link", name="五分钟入门").tap()
    student.sees("安装并打开应用")
    page.wait_for_function("[...document.images].every((image) => image.naturalWidth)")
    assert student.fits_the_width()

    page.goto(f"{front_page}lecture-1.html")
    student.sees("What one layer does")
    student.leave()
