import re
import sys

from playwright.sync_api import expect

from tests.browser.visitor import Visitor
from tests.support.files import without_chinese_fonts
from tests.support.pseudo import CODE, english, pseudo, write_pseudo_catalogue
from tests.support.server import APP, Server

_SHOWN = """() => [document.title, document.querySelector(".stApp").innerText,
    ...[...document.querySelectorAll(".gcn-view *")].flatMap((each) => [each.title, each.ariaLabel]),
].filter(Boolean)"""


def test_the_language_follows_the_browser_and_an_address_overrides_it(visit):
    chinese, other = visit("/depth", locale="zh-CN"), visit("/depth", locale="fr-FR")
    overruled, asked = visit("/depth?lang=en", locale="zh-CN"), visit("/depth?lang=zh")
    for user, word in ((chinese, "播放"), (other, "Play"), (overruled, "Play"), (asked, "播放")):
        expect(user.page.get_by_role("button", name=word)).to_be_visible()
    assert "lang" not in chinese.page.url and chinese.page.locator("html").get_attribute("lang") == "zh"
    asked.go("train")
    asked.page.wait_for_url("**/train?lang=zh")
    asked.sees("第 0 步（共 101 步）")
    asked.page.locator(".st-key-once-train button").click()
    asked.sees(re.compile(r"第 [1-9]\d 步（共 101 步）"))  # written between two runs of the page
    asked.sees("测试准确率")
    assert not asked.page.locator(".gcn-persistent").count()


def test_the_switch_loses_nothing_and_outlasts_a_reload(visit):
    user = visit("/graph?view=load")
    user.page.get_by_label("Or paste it").fill("Ann - Bob\nBob - Cy")
    user.page.keyboard.press("Control+Enter")
    user.page.get_by_role("combobox", name="Direction").click()
    user.page.get_by_role("option", name="Directed", exact=True).click()
    user.sees("2 edges · directed")
    user.press("中文", "radio")
    expect(user.page.get_by_role("combobox", name="方向")).to_have_value("有向")
    user.sees(re.compile("3 个节点.*有向"))
    user.page.locator(".st-key-once-use-file button").click()
    expect(user.page.get_by_role("button", name="撤销")).to_be_visible()
    user.page.wait_for_url(re.compile("graph=own.*lang=zh"))
    user.page.reload()
    user.sees(re.compile("3 个节点.*有向"))
    user.press("English", "radio")
    user.add_node(60, 60)
    user.sees(re.compile("4 nodes.*directed"))


def test_the_switch_in_the_deck_editor_keeps_the_scene(visit):
    user = visit("/deck")
    user.press("Open")
    user.press("A copy of “Start here”")
    title = user.page.locator(".st-key-scene .stTextInput input").first
    title.fill("Mine")
    user.sees("1 · Mine")
    for name, word in (("中文", "演示"), ("English", "Present")):
        user.press(name, "radio")
        expect(user.page.get_by_role("button", name=word, exact=True)).to_be_visible()
        expect(title).to_have_value("Mine")


def test_a_browser_without_a_chinese_font_says_what_to_install(browser, browser_path, server, tmp_path):
    bare = browser.browser_type.launch(executable_path=browser_path, env=without_chinese_fonts(tmp_path))
    user = Visitor(bare, server.url)
    user.page.goto("/?lang=zh")
    user.sees("Install Noto Sans CJK SC")
    user.leave()
    bare.close()


def test_one_more_file_is_one_more_language_and_no_script_bypasses_it(visit, tmp_path):
    write_pseudo_catalogue(tmp_path)
    launch = f"""
import pathlib, gcn_core.text.languages as languages, streamlit.web.cli as cli
languages.LOCALES_FOLDER = pathlib.Path({str(tmp_path)!r})
cli.main()"""
    with Server([sys.executable, "-c", launch, *APP[3:]]) as server:
        user = visit(f"/graph?graph=four-node&lang={CODE}", server)
        expect(user.page.get_by_role("button", name=pseudo("Tidy"))).to_be_enabled()
        said = user.page.evaluate(_SHOWN)
        user.page.mouse.click(*user.canvas(30, 30))
        user.page.mouse.click(*user.canvas(30, 30))
        user.sees(pseudo("Training"))
        user.page.locator(".gcn-export summary").click()
        said += user.page.evaluate(_SHOWN)
        user.go("depth")
        user.sees(pseudo("Play"))
        said += user.page.evaluate(_SHOWN)
        icons = " ".join(user.page.get_by_test_id("stIconMaterial").all_text_contents()).replace("_", " ")
        assert english(*said, but=f"{icons} Skip main content") == set()
