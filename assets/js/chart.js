// A figure in the app, which reports clicks and shows a live training. A trace's `meta` says which settings a
// click on it changes, and whether its cells can be edited.
import { send } from "./bridge.js";
import { openCellEditor } from "./cell_editor.js";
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
    this.isZoomed = false;
    this.livePlayer = new LivePlayer((figure, caption) => {
      this.liveFigure = figure;
      this.figure = this.applyAppearance(figure);
      setCaption(caption);
      this.paint();
    });
  }

  draw(data, appearance, isInSight) {
    if (appearance.scope !== this.appearance?.scope) this.isZoomed = false;
    return super.draw(data, appearance, isInSight);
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
    this.livePlayer.stop();
    super.destroy();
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
