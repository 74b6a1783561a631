// The Export menu of a view. Nothing is rendered until a format is chosen.
import { send } from "./bridge.js";
import { copyNext, notify } from "./notices.js";
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";

/** `states` tells how each figure stands, by name. The choice without a name is the whole view. */
export function exportMenu(states) {
  const options = [new Option(_("Slide (16:9)"), "slide"), new Option(_("Paper"), "paper")];
  const size = element("select", { ariaLabel: _("Size") }, ...options);
  const which = element("select", { ariaLabel: _("Figure"), onchange: () => listFormats() });
  const formats = element("div");
  const panel = element("div", { className: "gcn-menu" }, which, size, formats);
  const menu = element("details", { className: "gcn-export" }, element("summary", {}, _("Export")), panel);
  menu.onkeydown = (event) => event.key === "Escape" && (menu.open = false);

  function ask(format, label, copy = false) {
    menu.open = false;
    notify(copy ? _("Copying…") : _("Making the {format} file…", { format: label }), false, 120);
    if (copy) copyNext();
    send("export", { format, copy, size: size.value, chart: which.value, states: states() });
  }

  let [figures, offered] = [[]];
  function listFormats() {
    const labels = Object.entries(figures[which.selectedIndex]?.formats ?? {});
    const copy = button(_("Copy"), () => ask("png", "PNG", true), _("To the clipboard, as a picture"));
    formats.replaceChildren(...labels.map(([kind, label]) => button(label, () => ask(kind, label))), copy);
    size.hidden = !which.value;
  }

  function offer(charts) {
    figures = charts.map(({ name, title, formats }) => ({ name, title, formats }));
    if (offered === (offered = JSON.stringify(figures))) return;
    const chosen = which.value || null; // the whole view is not carried over, as it hides most formats
    which.replaceChildren(...figures.map(({ name, title }) => new Option(title, name, false, name === chosen)));
    listFormats();
  }
  return { element: menu, offer };
}

addEventListener("pointerdown", ({ target }) => {
  for (const menu of document.querySelectorAll(".gcn-export[open]")) menu.open = menu.contains(target);
});
