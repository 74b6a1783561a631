// A view: rows of figures, each with its caption; the notes; and the Export menu. Figures are updated in
// place, so that nothing flickers and a zoom survives.
import { clicker } from "./bridge.js";
import { Canvas } from "./canvas.js";
import { Chart } from "./chart.js";
import { element, isDark, onThemeChange, plotly } from "./dom.js";
import { exportMenu } from "./export_menu.js";
import { audience } from "./long_poll.js";
import { setLanguage } from "./i18n.js";

plotly();

/** So much of a figure, in pixels, may be in the window before it counts as in sight. */
const MARGIN = 30;
const root = element("div", { className: "gcn-view" });
const warning = element("p", { className: "gcn-note gcn-warning" });
const notes = element("div", { className: "gcn-notes" });
const footnotes = element("p", { className: "gcn-footnotes" });
const rows = [];
const slots = () => rows.flatMap((row) => row.slots);
const states = () => Object.fromEntries(slots().map(({ data, content }) => [data.name, content.state()]));
let menu = null;
let shown = null;
let fit = Infinity;

/** In a talk: the zoom at which the main rows, their captions and the notes end within the window. */
function fitted() {
  const scrolled = root.closest("[data-testid=stMain]").scrollTop;
  const top = root.getBoundingClientRect().top + scrolled + warning.offsetHeight;
  let [room, height] = [innerHeight - top - 12, 0];
  for (const { slots } of rows.slice(0, shown.main_row_count).filter((row) => row.slots.length)) {
    room -= Math.max(...slots.map((slot) => slot.underneath)) + 6;
    height += Math.max(...slots.map((slot) => slot.data.height));
  }
  room -= notes.offsetHeight;
  // It only ever shrinks within a scene, so that a caption of changing length does not make it pulse.
  return (fit = Math.min(fit, Math.max(0.8, Math.floor((50 * room) / height) / 50)));
}

class Slot {
  constructor(Kind) {
    this.content = new Kind((caption) => this.data.caption && (this.caption.textContent = caption));
    this.caption = element("span");
    this.footer = element("figcaption", {}, this.caption);
    this.element = element("figure", {}, ...this.content.elements, this.footer);
    // Plotly is slow, so a figure that is out of sight waits until it is scrolled to.
    this.observers = [
      new IntersectionObserver(() => this.draw(), { rootMargin: `0px 0px -${MARGIN + 1}px` }),
      new ResizeObserver(() => this.draw()),
    ];
    this.observers.forEach((observer) => observer.observe(this.element));
  }

  update(data) {
    this.data = data;
    this.element.dataset.name = data.name;
    this.element.style.flex = `${data.width} 1 ${0.7 * data.width}px`;
    if (!this.content.reached) this.caption.textContent = data.caption;
  }

  /** The height of the player and the caption. */
  get underneath() {
    const [picture, footer] = [this.element.firstChild, this.element.lastChild];
    return footer.getBoundingClientRect().bottom - picture.getBoundingClientRect().bottom;
  }

  draw() {
    const width = this.element.clientWidth;
    if (!width) return;
    // Figures are designed for a 1280×720 window, and grow with a larger one.
    const zoom = Math.min(width / this.data.width, shown.scene ? fitted() : Math.max(1, innerHeight / 720));
    const look = { width, zoom, colours: isDark() ? shown.dark_colours : {}, scope: shown.scope, min_font_size: shown.min_font_size };
    this.content.draw(this.data, look, this.element.getBoundingClientRect().top < innerHeight - MARGIN);
  }

  remove() {
    this.observers.forEach((observer) => observer.disconnect());
    this.content.destroy();
    this.element.remove();
  }
}

function fill(row, charts) {
  charts.forEach((data, i) => {
    const Kind = data.canvas ? Canvas : Chart;
    if (!(row.slots[i]?.content instanceof Kind)) {
      row.slots[i]?.remove();
      row.slots[i] = new Slot(Kind);
      row.element.insertBefore(row.slots[i].element, row.slots[i + 1]?.element ?? null);
    }
    row.slots[i].update(data);
  });
  row.slots.splice(charts.length).forEach((slot) => slot.remove());
}

/** Plotly keeps the browser from showing anything meanwhile, so the first row is shown before the rest is drawn. */
let later = 0;
function drawAll() {
  const [first, ...rest] = rows.map((row) => row.slots);
  first?.forEach((slot) => slot.draw());
  cancelAnimationFrame(later);
  later = requestAnimationFrame(() => setTimeout(() => rest.flat().forEach((slot) => slot.draw())));
}
onThemeChange(drawAll);
addEventListener("resize", () => {
  fit = Infinity;
  drawAll();
});
// What stands above the figures arrives in its own time.
new ResizeObserver(drawAll).observe(document.querySelector("[data-testid=stMainBlockContainer]"));
root.append(warning, notes, footnotes);

clicker.step = (scene, by) =>
  root.isConnected && shown.scene === scene && slots().some(({ content }) => content.player?.step(by));

const tell = (texts) => notes.replaceChildren(...texts.map((text) => element("p", { className: "gcn-note" }, text)));

/** News can overtake the view that it is for. */
const early = [];
audience.hear = (secret, news) => {
  if (secret !== shown?.secret) return early.push([secret, news]);
  tell(news.notes);
  if (news.json) slots()[0]?.content.follow(news);
};

const names = ({ rows, min_font_size }) => [min_font_size, ...rows.flat().map(({ name }) => name)].join();

/** Buttons get their labels when they are made, so in another language all are made anew. */
function startAfresh(language) {
  setLanguage(language);
  rows.forEach((row) => fill(row, []));
  [menu, fit] = [exportMenu(states), Infinity];
}

export default function ({ data, parentElement }) {
  if (data.language.code !== shown?.language.code) startAfresh(data.language);
  if (data.scope !== shown?.scope || data.scene !== shown.scene || names(data) !== names(shown)) fit = Infinity;
  // Streamlit hands over the same data again when the theme changes.
  if (data.secret !== shown?.secret) slots().forEach(({ content }) => content.unfollow?.());
  shown = data;
  if (root.parentElement !== parentElement) parentElement.append(root);
  while (rows.length < data.rows.length) {
    rows.push({ element: element("div", { className: "gcn-row" }), slots: [] });
    root.append(rows.at(-1).element);
  }
  rows.forEach((row, i) => {
    fill(row, data.rows[i] ?? []);
    row.element.style.order = 2 * i + 2;
  });
  root.dataset.scene = data.scene;
  menu.offer([...data.rows.flat(), data.slide]);
  const corner = rows[0]?.slots.at(-1)?.footer;
  if (menu.element.parentElement !== corner) corner?.append(menu.element);
  footnotes.textContent = data.footnotes.join(" ");
  warning.textContent = data.warning;
  tell(data.notes);
  notes.style.order = 2 * data.main_row_count + 1;
  drawAll();
  for (const [secret, news] of early.splice(0)) if (secret === data.secret) audience.hear(secret, news);
}
