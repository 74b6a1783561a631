// The scenes of a deck, as cards with thumbnails. A click selects a scene, and dragging moves it.
import { send } from "./bridge.js";
import { element } from "./dom.js";
import { thumbnailUrl } from "./render_images.js";

const list = element("div", { className: "gcn-cards" });
/** Says what is wrong with the selected scene's slides, and which other scenes have a warning. */
const review = element("div", { className: "gcn-review", role: "status" });
/** The latest data from Python. */
let current = null;
let draggedIndex = null;

/** A thumbnail is rendered only when it scrolls into view. */
const visibilityObserver = new IntersectionObserver((entries) => {
  for (const entry of entries) {
    if (entry.isIntersecting) loadThumbnail(entry.target);
  }
});

/** Show the cards that Python has sent, reusing the elements that are there. */
export default function update({ data, parentElement }) {
  const isNewlyShown = list.parentElement !== parentElement;
  const needsScrolling = isNewlyShown || data.selected !== current.selected;
  current = data;
  if (isNewlyShown) parentElement.append(list, review);
  while (list.children.length < data.cards.length) list.append(createCard());
  while (list.children.length > data.cards.length) list.lastChild.remove();
  data.cards.forEach((cardData, position) => fillCard(list.children[position], cardData));
  showReview(data.cards.find((card) => card.index === data.selected) ?? {});
  if (needsScrolling) list.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function showReview({ warnings = [], notes = [] }) {
  const lines = JSON.stringify([warnings, notes]);
  if (review.dataset.lines === lines) return; // A screen reader would read them out again.
  review.dataset.lines = lines;
  review.replaceChildren(
    ...warnings.map((text) => element("p", { className: "gcn-warning" }, text)),
    ...notes.map((text) => element("p", {}, text)),
  );
}

function createCard() {
  const picture = element("div");
  const name = element("span");
  const card = element("button", { type: "button", className: "gcn-card", draggable: true }, picture, name);

  /** Select the scene at this index and move it to the card's place. For the card's own scene, that is no move. */
  function moveHere(index) {
    send("scene_card", { index, to: card.sceneIndex, version: current.version });
  }

  card.onclick = () => moveHere(card.sceneIndex);
  card.ondragstart = () => {
    draggedIndex = card.sceneIndex;
  };
  card.ondragend = () => {
    draggedIndex = null;
  };
  card.ondragover = (event) => {
    if (draggedIndex === null) return;
    event.preventDefault();
    card.classList.add("gcn-drop-target");
  };
  card.ondragleave = () => card.classList.remove("gcn-drop-target");
  card.ondrop = () => {
    card.classList.remove("gcn-drop-target");
    moveHere(draggedIndex);
  };
  return card;
}

/** Update a card. A scene with an answer has two cards, so `index` can differ from the card's position. */
function fillCard(card, { index, key, label, html, warnings = [] }) {
  const [picture, name] = card.children;
  card.sceneIndex = index;
  card.title = [label, ...warnings].join("\n");
  card.classList.toggle("gcn-illegible", warnings.length > 0);
  card.ariaCurrent = index === current.selected;
  if (picture.dataset.html !== html) {
    picture.dataset.html = html;
    picture.innerHTML = html; // Python has built it, and has escaped all of the author's text in it.
  }
  name.textContent = warnings.length ? `⚠ ${label}` : label;
  if (picture.dataset.key === key) return;
  picture.dataset.key = key;
  picture.style.backgroundImage = "";
  // Observing afresh makes the observer report again, even if the picture is in view already.
  visibilityObserver.unobserve(picture);
  visibilityObserver.observe(picture);
}

async function loadThumbnail(picture) {
  const { key } = picture.dataset;
  if (!key) return;
  const url = await thumbnailUrl(key);
  const showsSameScene = picture.dataset.key === key;
  if (showsSameScene) picture.style.backgroundImage = `url(${url})`;
}
