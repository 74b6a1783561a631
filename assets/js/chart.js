// A figure in the app, which reports clicks and shows a live training. A trace's `meta` says which settings a
// click on it changes, and whether its cells can be edited.
//
// A zoom and the choices in a legend are reported too. Python keeps them in the settings, and sends the figure
// with them applied. Its `layout.meta.unzoomed` then has the range that each zoomed axis had before.
import { send } from "./bridge.js";
import { openCellEditor } from "./cell_editor.js";
import { settingsForClick } from "./clicks.js";
import { LivePlayer } from "./live_player.js";
import { Plot } from "./plot.js";
import { loadPlotly } from "./vendor.js";

/** A `Plot` that is connected to the server. */
export class Chart extends Plot {
  /** `setCaption` is called with each new caption of a live training figure. */
  constructor(setCaption) {
    super(loadPlotly, (changes) => send("frame", { changes }));
    /** The latest step of a live training figure, or null if the figure is still the one that Python drew. */
    this.liveFigure = null;
    this.name = "";
    /** The axes that the user has zoomed here, each with its unzoomed range as JSON once Python has sent that. */
    this.zoomedAxes = new Map();
    this.isResettingZoom = false;
    this.livePlayer = new LivePlayer((figure, caption) => {
      this.liveFigure = figure;
      this.figure = this.applyAppearance(figure);
      setCaption(caption);
      this.paint();
    });
  }

  draw(data, appearance, isInSight) {
    const isOtherFigure = appearance.scope !== this.appearance?.scope || data.name !== this.name;
    if (isOtherFigure || data.cue !== this.cue) this.zoomedAxes.clear();
    this.name = data.name;
    this.cue = data.cue;
    const drawn = super.draw(data, appearance, isInSight);
    this.dropOutdatedZoom();
    return drawn;
  }

  /** A zoom ends when a setting changes the range of its axis, since it might then show nothing. */
  dropOutdatedZoom() {
    for (const [axis, range] of Object.entries(this.figure?.layout.meta.unzoomed ?? {})) {
      if (!this.zoomedAxes.has(axis)) continue;
      const unzoomed = JSON.stringify(range);
      const hasChanged = (this.zoomedAxes.get(axis) ?? unzoomed) !== unzoomed;
      if (hasChanged) this.resetZoom();
      else this.zoomedAxes.set(axis, unzoomed);
    }
  }

  resetZoom() {
    const wasZoomed = this.zoomedAxisNames().length > 0;
    this.zoomedAxes.clear();
    if (wasZoomed) send("zoom", { chart: this.name, ranges: {} });
  }

  /** `changes` are those of Plotly's relayout event, with keys such as `xaxis2.range[0]`. */
  reportZoom(changes) {
    const keys = Object.keys(changes).filter((key) => /^[xy]axis\d*\.range/.test(key));
    if (this.isResettingZoom || keys.length === 0) return;
    for (const key of keys) {
      const [axis] = key.split(".");
      this.zoomedAxes.set(axis, null);
    }
    send("zoom", { chart: this.name, ranges: this.exportState().ranges });
  }

  zoomedAxisNames() {
    return [...this.zoomedAxes.keys(), ...Object.keys(this.figure?.layout.meta.unzoomed ?? {})];
  }

  /** A change of size or theme must not take a live figure back to the step at which it began. */
  figureToShow(data) {
    return this.liveFigure ?? super.figureToShow(data);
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

  addPlotListeners() {
    this.plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta?.edit) openCellEditor(this.container, this.appearance.zoom, point);
      if (point.data.meta?.row) send("click", { changes: settingsForClick(point) });
    });
    this.plot.on("plotly_hover", ({ points: [point] }) => {
      this.container.classList.toggle("gcn-clickable", Boolean(point.data.meta));
    });
    this.plot.on("plotly_unhover", () => this.container.classList.remove("gcn-clickable"));
    this.plot.on("plotly_restyle", () => send("legend", { chart: this.name, hidden: this.exportState().hidden }));
    this.plot.on("plotly_relayout", (changes) => this.reportZoom(changes));
    // Plotly follows a double click with a relayout, which is no new zoom.
    this.plot.on("plotly_doubleclick", () => {
      this.isResettingZoom = true;
      this.resetZoom();
    });
    this.container.onpointerdown = () => {
      this.isResettingZoom = false;
    };
  }

  /** Return the current frame, the zoomed axes and the hidden traces, so that an export looks the same. */
  exportState() {
    const ranges = {};
    for (const axis of this.zoomedAxisNames()) {
      const range = this.plot.layout?.[axis]?.range;
      if (range) ranges[axis] = range;
    }
    const hidden = [];
    for (const [index, trace] of (this.plot.data ?? []).entries()) {
      if (trace.visible === "legendonly") hidden.push(index);
    }
    return { frame: Math.round(this.player.position), ranges, hidden };
  }

  destroy() {
    this.livePlayer.stop();
    super.destroy();
  }
}
