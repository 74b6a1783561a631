// The Export menu under every figure. Nothing is rendered until a format is chosen.
import { send } from "./bridge.js";
import { notify } from "./deliveries.js";
import { button, element } from "./dom.js";

const SIZES = { slide: "Slide (16:9)", paper: "Paper" };

export function exportMenu(describe) {
  const options = Object.entries(SIZES).map(([value, label]) => new Option(label, value));
  const size = element("select", { ariaLabel: "Size" }, ...options);
  const formats = element("div");
  const panel = element("div", { className: "gcn-menu" }, size, formats);
  const menu = element("details", { className: "gcn-export" }, element("summary", {}, "Export"), panel);
  menu.onkeydown = (event) => event.key === "Escape" && (menu.open = false);

  function ask(format, label) {
    menu.open = false;
    notify(`Making the ${label} file…`, false, 120);
    send("export", { format, size: size.value, ...describe() });
  }

  let offered;
  function offer(labels) {
    if (offered === (offered = JSON.stringify(labels))) return;
    formats.replaceChildren(...Object.entries(labels).map(([kind, label]) => button(label, () => ask(kind, label))));
  }
  return { element: menu, offer };
}

addEventListener("pointerdown", ({ target }) => {
  for (const menu of document.querySelectorAll(".gcn-export[open]")) menu.open = menu.contains(target);
});
