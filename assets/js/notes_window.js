// A talk's notes in a second window, for the lecturer's own screen. The clicker works there too.
import { element } from "./dom.js";
import { _ } from "./i18n.js";

const STYLE = "margin: 1.2rem; font: 22px/1.4 sans-serif; white-space: pre-wrap";

export function prompter(onKey) {
  let [second, lines] = [null, []];

  function show(talk) {
    if (!talk) return second?.close();
    const [heading, ...rest] = (lines = talk.lines);
    const parts = [element("h2", {}, heading), ...rest.filter(Boolean).map((text) => element("p", {}, text))];
    if (second && !second.closed) second.document.body.replaceChildren(...parts);
  }

  // A window may be opened only by the click itself, so this cannot wait for Python.
  addEventListener("click", ({ target }) => {
    if (!target.closest?.(".st-key-notes-window button")) return;
    if (!(second = open("", "gcn-notes", "width=620,height=480"))) return;
    Object.assign(second.document, { title: _("Notes"), onkeydown: onKey }).body.style.cssText = STYLE;
    show({ lines });
    // The notes must not stay on the projector.
    setTimeout(() => document.querySelector(".st-key-talk [aria-expanded=true]")?.click());
  }, true);
  addEventListener("pagehide", () => second?.close());
  return { show };
}
