"""``gcn-explorer --model``: a user trains their own module, breaks it, and mends it."""

import sys

from playwright.sync_api import expect

from tests.support.server import ROOT, Server
from tests.support.user_models import BROKEN_LINE, NET, write_model

LAUNCH = [sys.executable, "-c", "import sys; from gcn_ui.launch import main; sys.exit(main())"]


def test_a_users_model_trains_beside_ours_and_is_mended_without_a_restart(visit, tmp_path):
    path = write_model(tmp_path)
    with Server([*LAUNCH, "--model", f"{path}:Net"], cwd=ROOT) as server:
        user = visit("/train?graph=karate&steps=20&pace=full", at=server)
        user.page.get_by_role("combobox", name="Model").click()
        user.press("Net (custom)", role="option")
        user.page.get_by_text("Compare with a GCN and an MLP").click()
        user.until("training", "traces.some((trace) => trace.name.startsWith('MLP'))")
        user.press("Train")
        user.sees("Test accuracy by run")
        user.until(
            "training", "plot.layout.meta.live === undefined && traces.some((t) => t.x?.length === 21)"
        )
        names = user.until("training", "traces.filter((trace) => trace.x?.length === 21).map((t) => t.name)")
        assert {"Net (custom), steps 20", "GCN, steps 20", "MLP, steps 20"} <= set(names)
        user.is_legible()

        write_model(
            tmp_path, NET.replace("h = self.conv2(h, edge_index).relu()", f"{BROKEN_LINE}  # <b>*x*</b>")
        )
        user.press("Mistakes", role="radio")
        user.sees("The model Net failed in net.py, line 14")
        user.sees(f"{BROKEN_LINE}  # <b>*x*</b>")
        expect(user.figure("training")).to_have_count(0)

        write_model(tmp_path)
        user.press("Try again")
        user.sees("is right on")
        user.page.goto("/depth?graph=karate&source=trained&model=custom:Net&steps=20")
        user.sees("conv1 (1), conv2 (2), out (3)")
        user.page.close()
