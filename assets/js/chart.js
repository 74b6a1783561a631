// One Plotly figure with its player. A trace's `meta` says which settings a click on it changes, and whether
// its cells can be edited.
import { send } from "./bridge.js";
import { openCellEditor } from "./cell_editor.js";
import { replaceColours } from "./colours.js";
import { element } from "./dom.js";
import { enlargeFonts } from "./font_sizes.js";
import { LivePlayer } from "./live_player.js";
import { Player, tracesAt } from "./player.js";
import { loadPlotly } from "./vendor.js";

const PLOTLY_CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };
const OVERLAY_LAYOUT = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false };

/** A figure that is updated in place, so that it does not flicker and keeps the user's zoom. */
export class Chart {
  /** `setCaption` is called with each new caption of a live training figure. */
  constructor(setCaption) {
    this.appearance = null;
    /** The figure as it is painted, in the theme's colours and with its final font sizes. */
    this.figure = null;
    /** The latest step of a live training figure, or null if the figure is still the one that Python drew. */
    this.liveFigure = null;
    /** What is on screen, so that an unchanged figure is not drawn again. */
    this.drawnJson = null;
    this.drawnOptions = null;
    this.backgroundFrame = null;
    this.isZoomed = false;
    this.isDestroyed = false;

    this.plot = element("div", { className: "gcn-plot" });
    this.overlay = element("div", { className: "gcn-overlay" });
    this.container = element("div", { className: "gcn-chart", role: "img" }, this.plot, this.overlay);
    this.player = new Player(
      () => this.paint(),
      (changes) => send("frame", { changes }),
    );
    this.livePlayer = new LivePlayer((figure, caption) => {
      this.liveFigure = figure;
      this.figure = this.applyAppearance(figure);
      setCaption(caption);
      this.paint();
    });
    this.elements = [this.container, this.player.element];
  }

  /** Show the figure in `data.json`, or only hide the old one if it is out of sight. See `Slot.draw` in view.js. */
  async draw(data, appearance, isInSight) {
    this.container.style.height = `${data.height * appearance.zoom}px`;
    const options = JSON.stringify([appearance, data.cue]);
    if (data.json === this.drawnJson && options === this.drawnOptions) return;
    if (appearance.scope !== this.appearance?.scope) this.isZoomed = false;
    this.appearance = appearance;

    // A figure that is out of date must not be glimpsed while the user scrolls to it.
    const visibility = isInSight ? "" : "hidden";
    this.plot.style.visibility = visibility;
    this.overlay.style.visibility = visibility;
    if (!isInSight) {
      this.drawnJson = null;
      return;
    }
    this.drawnJson = data.json;
    this.drawnOptions = options;
    // A change of size or theme must not take a live figure back to the step at which it began.
    this.figure = this.applyAppearance(this.liveFigure ?? JSON.parse(data.json));
    this.container.ariaLabel = `${data.title}. ${data.caption}`;
    this.player.load(this.figure, data);
    this.Plotly = await loadPlotly();
    this.backgroundFrame = null;
    this.paint();
  }

  applyAppearance(plainFigure) {
    const { colours, minFontSize, zoom } = this.appearance;
    const figure = replaceColours(plainFigure, colours);
    if (minFontSize) enlargeFonts(figure, minFontSize / zoom);
    return figure;
  }

  /** Queue more steps of a live training figure. */
  addLiveSteps({ json, pace }) {
    if (this.appearance) this.livePlayer.add(JSON.parse(json), pace);
  }

  /** Forget the live steps, because Python has drawn the figure anew. */
  stopLive() {
    if (this.liveFigure) this.drawnJson = null;
    this.liveFigure = null;
    this.livePlayer.stop();
  }

  paint() {
    if (!this.Plotly || this.isDestroyed) return;
    const { zoom, scope } = this.appearance;
    const width = this.appearance.width / zoom;
    const { height, moving } = this.figure.layout.meta;
    const layout = { ...structuredClone(this.figure.layout), width, height, uirevision: scope };
    this.plot.style.cssText = `width: ${width}px; height: ${height}px; transform: scale(${zoom})`;
    const traces = tracesAt(this.figure, this.player.position);
    this.overlay.hidden = !moving;
    if (moving) this.paintInTwoLayers(traces, layout, moving);
    else this.paintMainPlot(traces, layout);
  }

  /**
   * Paint a figure that is too heavy to redraw at every tick, and so names the traces that move.
   * Those go into an overlay. The others are redrawn only when the animation reaches a new frame.
   */
  paintInTwoLayers(traces, layout, movingIndices) {
    const movingTraces = movingIndices.map((index) => traces[index]);
    const overlayLayout = { ...structuredClone(layout), ...OVERLAY_LAYOUT };
    this.overlay.style.cssText = this.plot.style.cssText;
    this.Plotly.react(this.overlay, movingTraces, overlayLayout, { staticPlot: true });

    const frame = Math.floor(this.player.position);
    if (frame === this.backgroundFrame) return;
    this.backgroundFrame = frame;
    const backgroundTraces = tracesAt(this.figure, frame);
    for (const index of movingIndices) backgroundTraces[index] = { visible: false };
    this.paintMainPlot(backgroundTraces, layout);
  }

  paintMainPlot(traces, layout) {
    // Plotly would keep the room that it reserved for a legend which is gone.
    if (this.plot.layout?.showlegend && !layout.showlegend) this.Plotly.purge(this.plot);
    const isNewPlot = !this.plot.data;
    this.Plotly.react(this.plot, traces, layout, PLOTLY_CONFIG);
    if (isNewPlot) this.addPlotListeners();
  }

  addPlotListeners() {
    this.plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta?.edit) openCellEditor(this.container, this.appearance.zoom, point);
      if (point.data.meta?.row) send("click", { changes: settingsForClick(point) });
    });
    this.plot.on("plotly_hover", ({ points: [point] }) => {
      this.container.classList.toggle("gcn-clickable", Boolean(point.data.meta));
    });
    this.plot.on("plotly_unhover", () => this.container.classList.remove("gcn-clickable"));
    this.plot.on("plotly_relayout", () => {
      this.isZoomed = true;
    });
  }

  /** Return the current frame, the zoomed axes and the hidden traces, so that an export looks the same. */
  exportState() {
    const ranges = {};
    for (const [key, axis] of Object.entries(this.plot.layout ?? {})) {
      if (this.isZoomed && /^[xy]axis/.test(key)) ranges[key] = axis.range;
    }
    const hidden = [];
    for (const [index, trace] of (this.plot.data ?? []).entries()) {
      if (trace.visible === "legendonly") hidden.push(index);
    }
    return { frame: Math.round(this.player.position), ranges, hidden };
  }

  destroy() {
    this.isDestroyed = true;
    this.livePlayer.stop();
    this.player.pause();
    this.Plotly?.purge(this.plot);
    this.Plotly?.purge(this.overlay);
  }
}

/**
 * Return the settings that a click on a point chooses.
 * `meta.row` names a setting, and `meta.rows` has its value for each point or row. `meta.column` and
 * `meta.columns` do the same for the columns of a matrix. `meta.also` holds any further settings.
 */
function settingsForClick({ data: { meta }, pointNumber }) {
  const [row, column] = Array.isArray(pointNumber) ? pointNumber : [pointNumber];
  const changes = { ...meta.also, [meta.row]: meta.rows[row] };
  if (meta.column) changes[meta.column] = meta.columns[column];
  return changes;
}
