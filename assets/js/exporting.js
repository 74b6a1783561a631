// The Export menu of a view. Nothing is rendered until a format is chosen.
import { send } from "./bridge.js";
import { copyNext, notify } from "./deliveries.js";
import { button, element } from "./dom.js";

const SIZES = { slide: "Slide (16:9)", paper: "Paper" };

/** `states` tells how each figure stands, by name. The choice without a name is the whole view. */
export function exportMenu(states) {
  const options = Object.entries(SIZES).map(([value, label]) => new Option(label, value));
  const size = element("select", { ariaLabel: "Size" }, ...options);
  const which = element("select", { ariaLabel: "Figure", onchange: () => listFormats() });
  const formats = element("div");
  const panel = element("div", { className: "gcn-menu" }, which, size, formats);
  const menu = element("details", { className: "gcn-export" }, element("summary", {}, "Export"), panel);
  menu.onkeydown = (event) => event.key === "Escape" && (menu.open = false);

  function ask(format, label, copy = false) {
    menu.open = false;
    notify(copy ? "Copying…" : `Making the ${label} file…`, false, 120);
    if (copy) copyNext();
    send("export", { format, copy, size: size.value, chart: which.value, states: states() });
  }

  let [figures, offered] = [[]];
  function listFormats() {
    const labels = Object.entries(figures[which.selectedIndex]?.formats ?? {});
    const copy = button("Copy", () => ask("png", "PNG", true), "To the clipboard, as a picture");
    formats.replaceChildren(...labels.map(([kind, label]) => button(label, () => ask(kind, label))), copy);
    size.hidden = !which.value;
  }

  function offer(charts) {
    figures = charts.map(({ name, title, formats }) => ({ name, title, formats }));
    if (offered === (offered = JSON.stringify(figures))) return;
    const chosen = which.length > 1 ? which.value : null;
    which.replaceChildren(...figures.map(({ name, title }) => new Option(title, name, false, name === chosen)));
    listFormats();
  }
  return { element: menu, offer };
}

addEventListener("pointerdown", ({ target }) => {
  for (const menu of document.querySelectorAll(".gcn-export[open]")) menu.open = menu.contains(target);
});
