"""The static site is whole, and the manual's translation is in step with the English."""

import hashlib
import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest

from gcn_core.text.languages import LOCALES_FOLDER, use_language
from gcn_core.text.translation import _
from scripts.catalogues import read_catalogue
from scripts.manual import APP_ADDRESS, DOCS
from tests.support.site import built_site
from tests.test_manual import anchors, blocks, links, page_id, prose, read

TRANSLATIONS = sorted((DOCS / "zh").glob("*.md"))
#: The glossary is generated, and ``test_manual.py`` holds it to the catalogue.
WRITTEN = [page for page in TRANSLATIONS if page.name != "glossary.md"]


@cache
def buttons_with_a_context():
    """A word with two meanings has an entry for each. The manual's **Share** is the button."""
    entries = [entry for entry in read_catalogue(LOCALES_FOLDER / "zh.po") if entry.context]
    return {entry.id: entry.string for entry in entries if entry.context.startswith("button")}


def name_on_screen(name):
    return buttons_with_a_context().get(name) or _(name)


def test_every_step_by_step_guide_and_the_glossary_are_translated():
    guides = re.findall(r"\]\((.+?)\)", read("README.md").split("## Tasks")[1].split("##")[0])
    assert len(guides) >= 5 and {*guides, "glossary.md"} <= {page.name for page in TRANSLATIONS}


@pytest.mark.parametrize("page", WRITTEN, ids=page_id)
def test_a_translation_is_of_the_current_english_page(page):
    version = hashlib.sha256(read(page.name).encode()).hexdigest()[:12]
    first_line = f"<!-- Translated by a language model from ../{page.name}, version {version}. -->"
    assert read(page).startswith(first_line), (
        f"Bring the translation up to date, and start it with {first_line}"
    )


@pytest.mark.parametrize("page", WRITTEN, ids=page_id)
def test_a_translation_has_the_same_headings_links_code_and_names_on_screen(page):
    def targets(some_page):
        return Counter(
            link if "://" in link else urlsplit(link).path.split("/")[-1] for link in links(some_page)
        )

    def bold_names(some_page):
        bold = re.findall(r"\*\*(.+?)\*\*", prose(some_page))
        return {name for text in bold if not text.endswith((".", "。")) for name in text.split(" → ")}

    english = DOCS / page.name
    assert len(anchors(page)) == len(anchors(english))
    assert targets(page) == targets(english)
    assert blocks(read(page), r"\w+") == blocks(read(english), r"\w+")
    with use_language("zh"):
        assert bold_names(page) == {name_on_screen(name) for name in bold_names(english)}


@pytest.mark.parametrize("page", TRANSLATIONS, ids=page_id)
def test_each_link_of_a_translation_leads_to_a_file_and_a_heading(page):
    for link in [urlsplit(link) for link in links(page) if "://" not in link]:
        target = page.parent / link.path if link.path else page
        assert target.exists() and (not link.fragment or link.fragment in anchors(target)), link.geturl()


@pytest.mark.slow
def test_every_address_in_the_site_is_relative_and_leads_somewhere(tmp_path_factory):
    site = built_site(tmp_path_factory)
    pages = [*site.glob("**/index.html"), *site.glob("**/manual/*.html")]
    assert len(pages) > 50
    for page in pages:
        for attribute, address in re.findall(r'<\w+ [^>]*?\b(href|src)="([^"]*)"', page.read_text("utf-8")):
            url = urlsplit(address)
            if url.scheme:
                assert attribute == "href", (page, address)
                continue
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            assert target.is_file() and target.is_relative_to(site), (page, address)
            assert not url.fragment or f'id="{unquote(url.fragment)}"' in target.read_text("utf-8"), address


@pytest.mark.slow
def test_a_page_of_the_chinese_manual_says_what_it_is(tmp_path_factory):
    site = built_site(tmp_path_factory)
    guide, reference = (
        (site / "zh/manual" / name).read_text("utf-8") for name in ("learning.html", "speed.html")
    )
    assert "本页由语言模型译自英文" in guide and '<article lang="zh">' in guide and "Take the" not in guide
    assert "没有中文译文" in reference and '<article lang="en">' in reference
    assert APP_ADDRESS in guide and "须先安装" in guide
    assert 'class="notice"' not in (site / "manual/commands.html").read_text("utf-8")
