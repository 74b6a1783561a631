// A view: its formula, rows of figures with their captions, the notes, and the Export menu. See gcn_ui/frame.py.
// Figures are updated in place, so that nothing flickers and a zoom survives.
import { Canvas } from "./canvas.js";
import { Chart } from "./chart.js";
import { setAnimationStepper } from "./clicker.js";
import { element } from "./dom.js";
import { ExportMenu } from "./export_menu.js";
import { formulaElement, showFormula } from "./formula.js";
import { showAnswer, showHeading } from "./heading.js";
import { setLanguage } from "./i18n.js";
import { onViewUpdate } from "./long_poll.js";
import { SELECTORS, isDark, onThemeChange } from "./streamlit.js";
import { ViewSwapper } from "./swap.js";
import { loadPlotly } from "./vendor.js";

/** Figures are designed for a 1280×720 window, and grow with a larger one. */
const DESIGN_WINDOW_HEIGHT = 720;
/** A figure counts as in sight once more than this many pixels of it are in the window. */
const SIGHT_MARGIN = 30;
/** A row wraps when its figures would be narrower than this fraction of their designed width. */
const MIN_WIDTH_FRACTION = 0.7;
/** In a talk, this many pixels stay free at the bottom of the window and under each row. */
const BOTTOM_MARGIN = 12;
const ROW_GAP = 6;
/** In a talk, the zoom is at least this, and is rounded down to a multiple of 1 / ZOOM_STEPS. */
const MIN_TALK_ZOOM = 0.8;
const ZOOM_STEPS = 50;

const warning = element("p", { className: "gcn-note gcn-warning" });
const notes = element("div", { className: "gcn-notes" });
const footnotes = element("p", { className: "gcn-footnotes" });
const root = element("div", { className: "gcn-view" }, formulaElement, warning, notes, footnotes);
/** Each row has its `element` and its `slots`. */
const rows = [];
/** Updates from the long poll that have overtaken the view they belong to. */
const earlyUpdates = [];
const swapper = new ViewSwapper(show);
/** The view on show, as Python has described it. */
let view = null;
let exportMenu = null;
let talkZoomLimit = Infinity;
let deferredDrawRequest = 0;

/** The place of one figure in a row. It holds a `Chart` or a `Canvas`, and the caption. */
class Slot {
  constructor(ContentClass) {
    this.content = new ContentClass((caption) => this.showLiveCaption(caption));
    this.caption = element("span");
    this.footer = element("figcaption", {}, this.caption);
    this.element = element("figure", {}, ...this.content.elements, this.footer);
    // Plotly is slow, so a figure that is out of sight is drawn only when the user scrolls to it.
    this.observers = [
      new IntersectionObserver(() => this.draw(), { rootMargin: `0px 0px -${SIGHT_MARGIN + 1}px` }),
      new ResizeObserver(() => this.draw()),
    ];
    for (const observer of this.observers) observer.observe(this.element);
  }

  setData(data) {
    this.data = data;
    this.element.dataset.name = data.name;
    this.element.style.flex = `${data.width} 1 ${MIN_WIDTH_FRACTION * data.width}px`;
    if (!this.content.liveFigure) this.caption.textContent = data.caption;
  }

  /** Show the caption of a live training step, unless Python has left this figure's caption out. */
  showLiveCaption(caption) {
    if (this.data.caption) this.caption.textContent = caption;
  }

  /** Return the height of the player and the caption together. */
  heightBelowPicture() {
    const picture = this.element.firstChild;
    return this.footer.getBoundingClientRect().bottom - picture.getBoundingClientRect().bottom;
  }

  draw() {
    const width = this.element.clientWidth;
    if (!width) return;
    const isInTalk = view.scene > 0;
    const maxZoom = isInTalk ? fitTalkZoom() : Math.max(1, innerHeight / DESIGN_WINDOW_HEIGHT);
    const appearance = {
      width,
      zoom: Math.min(width / this.data.width, maxZoom),
      colours: isDark() ? view.dark_colours : {},
      minFontSize: view.min_font_size,
      // The user's zoom within a figure lasts for as long as the scope stays the same.
      scope: view.scope,
    };
    const isInSight = this.element.getBoundingClientRect().top < innerHeight - SIGHT_MARGIN;
    this.content.draw(this.data, appearance, isInSight);
  }

  remove() {
    for (const observer of this.observers) observer.disconnect();
    this.content.destroy();
    this.element.remove();
  }
}

/** Take the view that Python has sent. */
export default function update({ data, parentElement }) {
  if (root.parentElement !== parentElement) parentElement.append(root);
  swapper.confirm(data);
}

function show(data) {
  if (data.language.code !== view?.language.code) rebuildInLanguage(data.language);
  if (view === null || layoutKey(data) !== layoutKey(view)) talkZoomLimit = Infinity;
  // The same data arrives again when the theme changes, and that must not stop a live figure.
  if (data.secret !== view?.secret) {
    for (const slot of allSlots()) slot.content.stopLive?.();
  }
  view = data;
  root.dataset.scene = data.scene;
  showHeading(data.heading);
  showFormula(data.formula, data.katex_script);
  updateRows();
  updateExportMenu();
  warning.textContent = data.warning;
  footnotes.textContent = data.footnotes.join(" ");
  showNotes(data);
  drawAll();
  for (const { secret, liveUpdate } of earlyUpdates.splice(0)) {
    if (secret === data.secret) applyLiveUpdate(secret, liveUpdate);
  }
}

function allSlots() {
  return rows.flatMap((row) => row.slots);
}

/** Return a value that changes whenever the zoom of a talk must be fitted afresh. */
function layoutKey(data) {
  const figureNames = data.rows.flat().map((figure) => figure.name);
  return JSON.stringify([data.scope, data.scene, data.min_font_size, figureNames]);
}

/** Discard the figures and the menu, because their buttons got their labels when they were created. */
function rebuildInLanguage(language) {
  setLanguage(language);
  for (const row of rows) fillRow(row, []);
  exportMenu = new ExportMenu(exportStates);
  talkZoomLimit = Infinity;
}

function exportStates() {
  const entries = allSlots().map((slot) => [slot.data.name, slot.content.exportState()]);
  return Object.fromEntries(entries);
}

function updateRows() {
  while (rows.length < view.rows.length) {
    const row = { element: element("div", { className: "gcn-row" }), slots: [] };
    rows.push(row);
    root.append(row.element);
  }
  // The rows have even places in the CSS order, so that the notes can stand right after the main rows.
  rows.forEach((row, index) => {
    fillRow(row, view.rows[index] ?? []);
    row.element.style.order = 2 * (index + 1);
  });
  notes.style.order = 2 * view.main_row_count + 1;
}

/** Make a row hold these figures, reusing each slot that has the right kind of content. */
function fillRow(row, figures) {
  figures.forEach((data, index) => {
    const ContentClass = data.canvas ? Canvas : Chart;
    let slot = row.slots[index];
    if (!(slot?.content instanceof ContentClass)) {
      slot?.remove();
      slot = new Slot(ContentClass);
      row.slots[index] = slot;
      row.element.insertBefore(slot.element, row.slots[index + 1]?.element ?? null);
    }
    slot.setData(data);
  });
  for (const spareSlot of row.slots.splice(figures.length)) spareSlot.remove();
}

/** Keep the menu under the last figure of the first row. */
function updateExportMenu() {
  exportMenu.setFigures([...view.rows.flat(), view.slide]);
  exportMenu.setDownloads(view.downloads);
  const footer = rows[0]?.slots.at(-1)?.footer;
  if (footer && exportMenu.element.parentElement !== footer) footer.append(exportMenu.element);
}

/** A talk has no heading, so there the answer may lead the notes. */
function showNotes({ answer, notes: others }) {
  const texts = view.answer_is_note && answer ? [answer, ...others] : others;
  const paragraphs = texts.map((text) => element("p", { className: "gcn-note" }, text));
  notes.replaceChildren(...paragraphs);
}

/** Draw the first row now and the rest once that is on screen, since the browser shows nothing while Plotly works. */
function drawAll() {
  const [firstRow = [], ...otherRows] = rows.map((row) => row.slots);
  for (const slot of firstRow) slot.draw();

  function drawOtherRows() {
    for (const slot of otherRows.flat()) slot.draw();
  }
  cancelAnimationFrame(deferredDrawRequest);
  deferredDrawRequest = requestAnimationFrame(() => setTimeout(drawOtherRows));
}

/**
 * Return the zoom at which a talk's main rows, their captions and the notes all end within the window.
 * Within a scene it only ever shrinks, so that a caption of changing length does not make the figure pulse.
 */
function fitTalkZoom() {
  const scrollTop = root.closest(SELECTORS.scrollingArea).scrollTop;
  const formulaHeight = formulaElement.hidden ? 0 : formulaElement.offsetHeight + ROW_GAP;
  const top = root.getBoundingClientRect().top + scrollTop + formulaHeight + warning.offsetHeight;
  let availableHeight = innerHeight - top - BOTTOM_MARGIN;
  let designedHeight = 0;
  for (const { slots } of rows.slice(0, view.main_row_count)) {
    if (slots.length === 0) continue;
    availableHeight -= Math.max(...slots.map((slot) => slot.heightBelowPicture())) + ROW_GAP;
    designedHeight += Math.max(...slots.map((slot) => slot.data.height));
  }
  availableHeight -= notes.offsetHeight;
  const fittingZoom = Math.floor((ZOOM_STEPS * availableHeight) / designedHeight) / ZOOM_STEPS;
  talkZoomLimit = Math.min(talkZoomLimit, Math.max(MIN_TALK_ZOOM, fittingZoom));
  return talkZoomLimit;
}

/** Show a new answer, notes and training steps from the long poll, or keep them until their view has arrived. */
function applyLiveUpdate(secret, liveUpdate) {
  if (secret !== view?.secret) {
    earlyUpdates.push({ secret, liveUpdate });
    return;
  }
  showAnswer(liveUpdate.answer);
  showNotes(liveUpdate);
  if (liveUpdate.json) allSlots()[0]?.content.addLiveSteps(liveUpdate);
}

/** Step the first animation in this scene that has further to go, and return whether there was one. */
function stepAnimation(scene, direction) {
  if (!root.isConnected || view.scene !== scene) return false;
  for (const slot of allSlots()) {
    if (slot.content.player?.step(direction)) return true;
  }
  return false;
}

loadPlotly(); // Start the download now, before the first figure needs it.
setAnimationStepper(stepAnimation);
onViewUpdate(applyLiveUpdate);
onThemeChange(drawAll);
addEventListener("resize", () => {
  talkZoomLimit = Infinity;
  drawAll();
});
// The controls above the figures arrive in their own time, and move the figures down.
const layoutObserver = new ResizeObserver(drawAll);
layoutObserver.observe(document.querySelector(SELECTORS.pageContent));
layoutObserver.observe(formulaElement);
