// The figures of a step in an exported course, with the arithmetic and the remarks under them.
// An exported course includes this file. See player.js for the rules that follow from that.
import { settingsForClick } from "./clicks.js";
import { element } from "./dom.js";
import { loadSharedPlotly } from "./notebook_plotly.js";
import { Plot } from "./plot.js";

/** Figures are designed for a 1280×720 window, and grow with a larger one up to this zoom. */
const COURSE_WINDOW_HEIGHT = 720;
const MAX_COURSE_ZOOM = 1.4;
/** A row wraps when its figures would be narrower than this fraction of their designed width. */
const MIN_FIGURE_FRACTION = 0.66;
/** Type is raised towards this size on screen, but not beyond the size for which a figure has room in a talk. */
const MIN_COURSE_FONT_SIZE = 13;
const MAX_RAISED_FONT_SIZE = 16;
const PICKED_OUTLINE_WIDTH = 5;

/** A `Plot` that reports clicks to the page, and rings the nodes that the student has picked. */
class CoursePlot extends Plot {
  constructor(onClick) {
    super(loadSharedPlotly, () => {});
    this.onClick = onClick;
    /** Plotly reports a click at the end of any touch, even of one that has scrolled the page. */
    this.isScrolling = false;
    this.plot.addEventListener("pointercancel", () => (this.isScrolling = true));
    this.plot.addEventListener("pointerdown", () => this.beginClick(), true);
    this.plot.addEventListener("touchend", (event) => {
      // The mouse events with which a browser follows a tap would be a second click.
      if (event.cancelable && event.target.matches(".nsewdrag")) event.preventDefault();
    });
  }

  /** Plotly looks for the point under the pointer only every 50 ms. A quick click would count for the last one. */
  beginClick() {
    this.isScrolling = false;
    this.hideTooltip();
  }

  hideTooltip() {
    if (this.plot.data) this.Plotly.Fx.unhover(this.plot);
  }

  /** A finger never leaves a point as a mouse does, so its tooltip would stay over the figures that follow. */
  paint() {
    this.hideTooltip();
    super.paint();
  }

  figureToShow(data) {
    const figure = super.figureToShow(data);
    // A finger that moves over a figure scrolls the page.
    if (matchMedia("(pointer: coarse)").matches) figure.layout.dragmode = false;
    const { picked } = this.appearance;
    const highlight = getComputedStyle(document.documentElement).getPropertyValue("--highlight").trim();
    for (const { meta, marker } of picked.length ? figure.data : []) {
      if (meta?.row !== "node" || !marker?.line) continue;
      const { color, width } = marker.line;
      marker.line = {
        color: meta.rows.map((name, node) => (picked.includes(name) ? highlight : valueAt(color, node))),
        width: meta.rows.map((name, node) => (picked.includes(name) ? PICKED_OUTLINE_WIDTH : valueAt(width, node))),
      };
    }
    return figure;
  }

  addPlotListeners() {
    this.plot.on("plotly_click", ({ points: [point] }) => {
      const { meta } = point.data;
      if (!meta || this.isScrolling) return;
      this.onClick(meta.row ? settingsForClick(point) : null, Array.isArray(point.pointNumber));
    });
    this.plot.on("plotly_hover", ({ points: [point] }) => {
      this.container.classList.toggle("gcn-clickable", Boolean(point.data.meta?.row));
    });
    this.plot.on("plotly_unhover", () => this.container.classList.remove("gcn-clickable"));
  }
}

/** Plotly takes either one value for all points, or a list. */
function valueAt(values, index) {
  return Array.isArray(values) ? values[index] : values;
}

/** Return the drawings of some equations, side by side where there is room. */
export function equationsElement(equations) {
  const images = equations.map(({ svg, latex, width }) => {
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: latex });
    image.style.width = `${width}em`;
    return image;
  });
  return element("div", { className: "gcn-equations" }, ...images);
}

/** The place of one figure. It is reused for the next view, so that nothing flickers. */
class FigureSlot {
  constructor(onClick) {
    this.plot = new CoursePlot(onClick);
    this.caption = element("span");
    this.element = element("figure", {}, ...this.plot.elements, element("figcaption", {}, this.caption));
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => this.draw()));
    this.observer.observe(this.element);
  }

  setChart(chart, scope, picked) {
    this.chart = chart;
    this.scope = scope;
    this.picked = picked;
    this.caption.textContent = chart.caption;
    this.element.dataset.name = chart.name;
    this.element.style.flex = `${chart.width} 1 ${MIN_FIGURE_FRACTION * chart.width}px`;
  }

  async draw() {
    const width = this.element.clientWidth;
    if (!width) return;
    const maxZoom = Math.min(Math.max(1, innerHeight / COURSE_WINDOW_HEIGHT), MAX_COURSE_ZOOM);
    const isUpright = innerHeight > innerWidth; // There the figure shares the height with the text.
    const zoom = Math.min(width / this.chart.width, isUpright ? 1 : maxZoom);
    const { scope, picked } = this;
    const minFontSize = Math.min(MIN_COURSE_FONT_SIZE, MAX_RAISED_FONT_SIZE * zoom);
    await this.plot.draw(this.chart, { width, zoom, colours: {}, minFontSize, scope, picked }, true);
  }

  remove() {
    this.observer.disconnect();
    this.plot.destroy();
    this.element.remove();
  }
}

export class CourseFigures {
  /** `onClick` gets the settings that a click chooses, or null for a cell to type in, and whether it hit a cell. */
  constructor(onClick) {
    this.onClick = onClick;
    /** Each row has its `element` and its `slots`. */
    this.rows = [];
    this.rowsElement = element("div", { className: "gcn-figure-rows" });
    this.below = element("div", { className: "gcn-notes" });
    this.element = element("div", { className: "gcn-view" }, this.rowsElement, this.below);
  }

  /** Show the step's view. `scope` tells steps apart, so that a zoom or a frame does not carry over. */
  async show(step, scope) {
    const view = step.pool.view(step.viewNumber);
    // A task's own words explain its answer. The view's words join them once the student moves away from it.
    const hasWords = step.isOpen || !step.content.holdsBackCaptions || step.isExploring || !view.rows.length;
    const cue = `${scope} ${step.cue}`;
    while (this.rows.length < view.rows.length) {
      this.rows.push({ element: element("div", { className: "gcn-row" }), slots: [] });
      this.rowsElement.append(this.rows.at(-1).element);
    }
    this.rows.forEach((row, index) => {
      const charts = (view.rows[index] ?? []).map((chart) => ({
        ...chart,
        cue,
        caption: hasWords ? chart.caption : "",
        frame: step.frames[chart.setting] ?? chart.frame,
      }));
      this.fillRow(row, charts, `${scope} ${step.stage}`, step.picked);
    });
    const remarks = (hasWords ? view.remarks : []).map((text) => element("p", { className: "gcn-note" }, text));
    this.below.replaceChildren(equationsElement(view.equations), ...remarks);
    await Promise.all(this.rows.flatMap((row) => row.slots).map((slot) => slot.draw()));
  }

  fillRow(row, charts, scope, picked) {
    for (const spareSlot of row.slots.splice(charts.length)) spareSlot.remove();
    charts.forEach((chart, index) => {
      if (!row.slots[index]) {
        row.slots[index] = new FigureSlot(this.onClick);
        row.element.append(row.slots[index].element);
      }
      row.slots[index].setChart(chart, scope, picked);
    });
  }
}
