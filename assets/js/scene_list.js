// The scenes of a deck as thumbnails. A click selects one, and dragging moves it.
import { send } from "./bridge.js";
import { element } from "./dom.js";
import { thumbnail } from "./render_images.js";

const root = element("div", { className: "gcn-cards" });
let [shown, dragged] = [null, null];

const inSight = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    const { key } = target.dataset;
    if (key) thumbnail(key).then((address) => target.dataset.key === key && (target.style.backgroundImage = `url(${address})`));
  }
});

function card() {
  const made = element("button", { type: "button", className: "gcn-card", draggable: true }, element("div"), element("span"));
  const drop = (index) => send("card", { index, to: made.index, version: shown.version });
  return Object.assign(made, {
    onclick: () => drop(made.index),
    ondragstart: () => (dragged = made.index),
    ondragend: () => (dragged = null),
    ondragover(event) {
      if (dragged === null) return;
      event.preventDefault();
      made.classList.add("gcn-target");
    },
    ondragleave: () => made.classList.remove("gcn-target"),
    ondrop() {
      made.classList.remove("gcn-target");
      drop(dragged);
    },
  });
}

export default function ({ data, parentElement }) {
  const hasMoved = root.parentElement !== parentElement || data.selected !== shown.selected;
  shown = data;
  if (root.parentElement !== parentElement) parentElement.append(root);
  while (root.children.length < data.cards.length) root.append(card());
  while (root.children.length > data.cards.length) root.lastChild.remove();
  data.cards.forEach(({ index, key, label, text }, i) => {
    const [picture, name] = Object.assign(root.children[i], { index, title: label, ariaCurrent: index === data.selected }).children;
    [picture.textContent, name.textContent] = [text, label];
    if (picture.dataset.key === key) return;
    [picture.dataset.key, picture.style.backgroundImage] = [key, ""];
    inSight.unobserve(picture);
    inSight.observe(picture);
  });
  if (hasMoved) root.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}
