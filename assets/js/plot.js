// One Plotly figure with its player. It needs no server, so a notebook draws with it too.
// A notebook's output includes this file. See player.js for the rules that follow from that.
import { replaceColours } from "./colours.js";
import { element } from "./dom.js";
import { enlargeFonts } from "./font_sizes.js";
import { Player, tracesAt } from "./player.js";

/** A notebook has MathJax, with which Plotly would read a name between dollar signs as a formula. */
const PLOTLY_CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset", typesetMath: false };
const OVERLAY_LAYOUT = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false };

/** A figure that is updated in place, so that it does not flicker and keeps the user's zoom. */
export class Plot {
  /** `loadPlotly` returns a promise of Plotly. `reportFrame` is the `report` of the `Player`. */
  constructor(loadPlotly, reportFrame) {
    this.loadPlotly = loadPlotly;
    this.appearance = null;
    /** The figure as it is painted, in the theme's colours and with its final font sizes. */
    this.figure = null;
    /** What is on screen, so that an unchanged figure is not drawn again. */
    this.drawnJson = null;
    this.drawnOptions = null;
    this.backgroundFrame = null;
    this.isDestroyed = false;

    this.plot = element("div", { className: "gcn-plot" });
    this.overlay = element("div", { className: "gcn-overlay" });
    this.container = element("div", { className: "gcn-chart", role: "img" }, this.plot, this.overlay);
    this.player = new Player(() => this.paint(), reportFrame);
    this.elements = [this.container, this.player.element];
  }

  /** Show the figure in `data.json`, or only hide the old one if it is out of sight. See `Slot.draw` in view.js. */
  async draw(data, appearance, isInSight) {
    this.container.style.height = `${data.height * appearance.zoom}px`;
    const options = JSON.stringify([appearance, data.cue]);
    if (data.json === this.drawnJson && options === this.drawnOptions) return;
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
    this.figure = this.applyAppearance(this.figureToShow(data));
    this.container.ariaLabel = `${data.title}. ${data.caption}`;
    this.player.load(this.figure, data);
    this.Plotly = await this.loadPlotly();
    this.backgroundFrame = null;
    this.paint();
  }

  figureToShow(data) {
    return JSON.parse(data.json);
  }

  applyAppearance(plainFigure) {
    const { colours, minFontSize, zoom } = this.appearance;
    const figure = replaceColours(plainFigure, colours);
    // A figure that Python has fitted to a talk has no room for larger type.
    if (minFontSize && !figure.layout.meta.fitted) enlargeFonts(figure, minFontSize / zoom);
    return figure;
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
    this.Plotly.react(this.overlay, movingTraces, overlayLayout, { ...PLOTLY_CONFIG, staticPlot: true });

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

  /** A subclass listens to Plotly's events here. */
  addPlotListeners() {}

  destroy() {
    this.isDestroyed = true;
    this.player.pause();
    this.Plotly?.purge(this.plot);
    this.Plotly?.purge(this.overlay);
  }
}
