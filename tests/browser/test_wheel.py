"""The wheel, installed outside the checkout. The libraries are borrowed from this environment."""

import os
import re
import site
import subprocess
import sys
import venv

from playwright.sync_api import expect

from gcn_core.lessons.catalogue import PAGES
from gcn_ui.shell import PAGE_TITLES
from tests.support.server import ROOT, Server


def test_the_installed_command_serves_every_page_and_trains(visit, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    python = scripts / "python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--compile",
        "--no-deps",
        "--no-index",
        *tmp_path.glob("*.whl"),
    )
    (folder,) = (tmp_path / "env").rglob("site-packages")
    assert {path.name for path in folder.iterdir() if "dist-info" not in path.name} == {"gcn_core", "gcn_ui"}
    (folder / "borrowed.pth").write_text(site.getsitepackages()[-1])
    assert run(python, "-c", "import gcn_core; print(gcn_core.__file__)").startswith(str(folder))

    before = set(folder.rglob("*"))
    with Server([scripts / "gcn-explorer"], cwd=tmp_path) as installed:
        user = visit("/?graph=cora&pace=full", installed)
        for page in sorted(PAGES, key=lambda page: page == "train"):
            user.go(page)
            expect(user.page).to_have_title(re.compile(PAGE_TITLES[page]))
            expect(user.page.locator(".gcn-plot .main-svg").first).to_be_visible()
        user.sees("Step 0 of")
        user.press("Train")
        user.sees("test accuracy of “GCN” is 80")
    assert set(folder.rglob("*")) == before
