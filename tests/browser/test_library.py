"""Whose work it is, what released versions kept in the browser, and backups."""

import json
import re

from playwright.sync_api import expect

from tests.browser.test_keeping import listed
from tests.support.server import ROOT, Server

RECORDS = json.loads((ROOT / "tests" / "saved" / "library-1.json").read_bytes())
#: Fills the store as the released app did. Each large deck is the saved one with a long note.
FILL = """async ([records, largeDecks]) => {
    const deck = records.find((record) => record.kind === "deck");
    for (let i = 0; i < largeDecks; i++) {
        const content = JSON.parse(deck.content);
        content.scenes[0].notes = "长".repeat(1_750_000);
        const own = { id: `large${i}`, version: `large${i}`, name: `Large ${i}`, changed: 1 };
        records.push({ ...deck, ...own, content: JSON.stringify(content) });
    }
    const request = indexedDB.open("gcn-explorer", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("records", { keyPath: "version" });
    await new Promise((resolve) => (request.onsuccess = resolve));
    const transaction = request.result.transaction("records", "readwrite");
    records.forEach((record) => transaction.objectStore("records").put(record));
    await new Promise((resolve) => (transaction.oncomplete = resolve));
}"""
COUNT = """new Promise((resolve) => {
    indexedDB.open("gcn-explorer").onsuccess = (opened) => {
        const store = opened.target.result.transaction("records").objectStore("records");
        store.count().onsuccess = (counted) => resolve(counted.target.result);
    };
})"""


def keyed(server, path):
    return f"{server.url}{path}?key={server.owner_key()}"


def test_the_owner_finds_their_work_on_any_port_and_a_guest_keeps_theirs(visit, server):
    with Server() as other_port:
        guest = visit("/graph?graph=four-node")
        guest.add_node(20, 20)
        guest.sees("5 nodes")
        guest.servers.append(other_port.url)
        guest.page.goto(f"{other_port.url}/graph?graph=own")
        guest.sees("5 nodes")
        stranger = visit("/graph")
        assert listed(stranger) == []
        guest.page.goto(keyed(other_port, "/graph"))
        guest.sees("34 nodes")
        assert "key" not in guest.page.url and "gcn_" not in guest.page.evaluate("document.cookie")
        guest.page.goto("about:blank")
    owner = visit(keyed(server, "/graph"))
    assert listed(owner) == ["★ Four nodes, edited"]
    assert listed(stranger) == []


def test_a_library_of_100_mb_is_imported_once_although_that_is_interrupted(visit):
    user, batches = visit("/_stcore/health"), []
    user.page.evaluate(FILL, [RECORDS, 20])
    user.page.add_init_script("""{
        const original = fetch;
        let batches = 0;
        window.fetch = async (address, options) => {
            const response = await original(address, options);
            const isCut = `${address}`.endsWith("/import") && ++batches === 3 && !sessionStorage.wasCut;
            if (isCut) throw new Error((sessionStorage.wasCut = "the answer is lost"));
            return response;
        };
    }""")
    user.page.on("response", lambda response: response.url.endswith("/import") and batches.append(1))
    user.page.goto("/graph?graph=star")
    user.sees("still in this browser alone")
    user.page.goto("/graph?graph=own")
    user.sees("11 nodes")
    sent = len(batches)
    user.page.goto("/deck")
    expect(user.page.get_by_label("Title of scene 1")).to_have_value("贾 <b>")
    user.press("Backup")
    user.sees(re.compile(r"take 100\.\d of 250 MB"))
    assert len(batches) == sent and user.page.evaluate(COUNT) == len(RECORDS) + 20


def test_past_the_quota_the_work_can_be_downloaded_and_restored_elsewhere(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("GCN_EXPLORER_GUEST_MB", "0")
    with Server(home=tmp_path) as full:
        user = visit("/graph?graph=four-node", full)
        user.add_node(20, 20)
        user.sees("Your work is not being saved. A guest may keep 0 MB")
        user.sees("5 nodes")
        backup = user.download(user.page.get_by_role("button", name="Download my library").click)
        user.go("deck")
        user.sees("Present a lecture")
        user.sees("Your work is not being saved.")
        user.press("中文", "radio")
        user.sees("下载我的资料库")
    other = visit("/deck")
    other.press("Backup")
    chooser = other.page.locator(".gcn-backup input")
    chooser.set_input_files({"name": "a.zip", "mimeType": "", "buffer": backup[:-30]})
    other.sees("or it is damaged")
    chooser.set_input_files({"name": "b.zip", "mimeType": "", "buffer": backup})
    other.sees("1 entry was restored")
    other.page.keyboard.press("Escape")
    other.go("graph")
    assert listed(other) == ["★ Four nodes, edited"]
