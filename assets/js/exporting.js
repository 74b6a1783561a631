// The Export menu of a view. Nothing is rendered until a format is chosen.
import { send } from "./bridge.js";
import { notify } from "./deliveries.js";
import { button, element } from "./dom.js";

const SIZES = { slide: "Slide (16:9)", paper: "Paper" };

export function exportMenu(describe) {
  const options = Object.entries(SIZES).map(([value, label]) => new Option(label, value));
  const size = element("select", { ariaLabel: "Size" }, ...options);
  const which = element("select", { ariaLabel: "Figure", onchange: () => listFormats() });
  const formats = element("div");
  const panel = element("div", { className: "gcn-menu" }, which, size, formats);
  const menu = element("details", { className: "gcn-export" }, element("summary", {}, "Export"), panel);
  menu.onkeydown = (event) => event.key === "Escape" && (menu.open = false);

  function ask(format, label) {
    menu.open = false;
    notify(`Making the ${label} file…`, false, 120);
    send("export", { format, size: size.value, ...describe(which.selectedIndex) });
  }

  let [figures, offered] = [[]];
  function listFormats() {
    const labels = Object.entries(figures[which.selectedIndex]?.formats ?? {});
    formats.replaceChildren(...labels.map(([kind, label]) => button(label, () => ask(kind, label))));
  }

  function offer(charts) {
    figures = charts.map(({ name, title, formats }) => ({ name, title, formats }));
    if (offered === (offered = JSON.stringify(figures))) return;
    const chosen = which.value;
    which.replaceChildren(...figures.map(({ name, title }) => new Option(title, name, false, name === chosen)));
    which.hidden = figures.length < 2;
    listFormats();
  }
  return { element: menu, offer };
}

addEventListener("pointerdown", ({ target }) => {
  for (const menu of document.querySelectorAll(".gcn-export[open]")) menu.open = menu.contains(target);
});
