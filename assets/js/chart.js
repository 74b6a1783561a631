// One Plotly figure. A trace's `meta` says which settings a click on it sets, and if it can be typed over.
import { send } from "./bridge.js";
import { element, plotly, recoloured } from "./dom.js";
import { enlarge } from "./font_sizes.js";
import { Live } from "./live_player.js";
import { Player, tracesAt } from "./player.js";
import { typeOver } from "./cell_editor.js";

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: "reset" };

export class Chart {
  constructor(setCaption) {
    this.plot = element("div", { className: "gcn-plot" });
    this.above = element("div", { className: "gcn-overlay" });
    this.stage = element("div", { className: "gcn-chart", role: "img" }, this.plot, this.above);
    this.player = new Player(() => this.paint(), (changes) => send("frame", { changes }));
    this.live = new Live((figure, caption) => {
      [this.reached, this.figure] = [figure, this.styled(figure)];
      setCaption(caption);
      this.paint();
    });
    this.elements = [this.stage, this.player.element];
  }

  async draw(data, look, inSight) {
    this.stage.style.height = `${data.height * look.zoom}px`;
    const wanted = JSON.stringify([look, data.cue]);
    if (data.json === this.json && wanted === this.drawn) return;
    // What is out of date must not be glimpsed.
    this.plot.style.visibility = this.above.style.visibility = inSight ? "" : "hidden";
    [this.json, this.drawn] = inSight ? [data.json, wanted] : [];
    this.zoomed &&= look.scope === this.look.scope;
    this.look = look;
    if (!inSight) return;
    // A change of size or theme must not take a live figure back to the step that it came with.
    this.figure = this.styled(this.reached ?? JSON.parse(data.json));
    this.stage.ariaLabel = `${data.title}. ${data.caption}`;
    this.player.load(this.figure, data);
    this.Plotly = await plotly();
    this.painted = null;
    this.paint();
  }

  styled(plain) {
    const figure = recoloured(plain, this.look.colours);
    if (this.look.min_font_size) enlarge(figure, this.look.min_font_size / this.look.zoom);
    return figure;
  }

  /** More steps of a training. */
  follow({ json, pace }) {
    if (this.look) this.live.add(JSON.parse(json), pace);
  }

  /** Python has drawn the figure anew. */
  unfollow() {
    if (this.reached) this.json = this.reached = null;
    this.live.stop();
  }

  paint() {
    if (!this.Plotly || this.destroyed) return;
    const { width, zoom, scope } = this.look;
    const size = { width: width / zoom, height: this.figure.layout.meta.height };
    const layout = { ...structuredClone(this.figure.layout), ...size, uirevision: scope };
    this.plot.style.cssText = `width: ${size.width}px; height: ${size.height}px; transform: scale(${zoom})`;
    const traces = this.stillTraces(layout);
    if (!traces) return;
    // Plotly would keep the room that it reserved for a legend which is gone.
    if (this.plot.layout?.showlegend && !layout.showlegend) this.Plotly.purge(this.plot);
    const isNew = !this.plot.data;
    this.Plotly.react(this.plot, traces, layout, CONFIG);
    if (!isNew) return;
    this.plot.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta?.edit) typeOver(this.stage, this.look.zoom, point);
      pick(point);
    });
    this.plot.on("plotly_hover", ({ points }) => this.stage.classList.toggle("gcn-clickable", !!points[0].data.meta));
    this.plot.on("plotly_unhover", () => this.stage.classList.remove("gcn-clickable"));
    this.plot.on("plotly_relayout", () => (this.zoomed = true));
  }

  /**
   * A figure that is too heavy to redraw at every tick names the traces that move. Those are drawn here, in a
   * plot above it, and the others are returned only when a new frame has been reached.
   */
  stillTraces(layout) {
    const { moving } = layout.meta;
    const traces = tracesAt(this.figure, this.player.position);
    this.above.hidden = !moving;
    if (!moving) return traces;
    const clear = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false };
    this.above.style.cssText = this.plot.style.cssText;
    const own = { ...structuredClone(layout), ...clear };
    this.Plotly.react(this.above, moving.map((number) => traces[number]), own, { staticPlot: true });
    if (this.painted === (this.painted = Math.floor(this.player.position))) return null;
    return tracesAt(this.figure, this.painted).map((trace, i) => (moving.includes(i) ? { visible: false } : trace));
  }

  /** How the figure stands on screen, for export. */
  state() {
    const axes = Object.entries(this.plot.layout ?? {}).filter(([key]) => this.zoomed && /^[xy]axis/.test(key));
    return {
      frame: Math.round(this.player.position),
      ranges: Object.fromEntries(axes.map(([key, axis]) => [key, axis.range])),
      hidden: (this.plot.data ?? []).flatMap((trace, i) => (trace.visible === "legendonly" ? [i] : [])),
    };
  }

  destroy() {
    this.destroyed = true;
    this.live.stop();
    this.player.pause();
    for (const plot of [this.plot, this.above]) this.Plotly?.purge(plot);
  }
}

function pick({ data: { meta }, pointNumber }) {
  if (!meta?.row) return;
  const [row, column] = [pointNumber].flat();
  const changes = { ...meta.also, [meta.row]: meta.rows[row] };
  if (meta.column) changes[meta.column] = meta.columns[column];
  send("pick", { changes });
}
