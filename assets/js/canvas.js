// The drawing canvas. Python owns the graph. A stroke shows here at once, and Python's answer is taken over
// only when it has acknowledged every stroke, so that a late one never undoes a newer edit.
import { isConnected, onConnectionChange, send } from "./bridge.js";
import { button, element, isTyping, library } from "./dom.js";
import { inspector } from "./inspector.js";
import { _ } from "./i18n.js";

const hint = () =>
  _("Click empty space to add a node. Click two nodes to join them. Drag to move. Click a node or an edge to edit it.");
const [INK, EDGE, HIGHLIGHT, PAPER] = ["#1b2433", "#9aa6b8", "#d9480f", "#ffffff"];
const OPTIONS = {
  physics: false,
  layout: { improvedLayout: false },
  nodes: { chosen: false },
  edges: { chosen: false, smooth: false },
  interaction: { selectConnectedEdges: false, zoomSpeed: 0.4 },
};
/** Outlives the canvas, so that coming back to the page finds the graph where it was. */
const viewport = { framing: null };

export class Canvas {
  constructor() {
    this.surface = element("div", { className: "gcn-surface", tabIndex: 0, ariaLabel: _("Drawing canvas") });
    const titles = { undo: _("Undo"), redo: _("Redo"), tidy: _("Tidy"), clear: _("Clear") };
    this.buttons = Object.fromEntries(
      Object.entries(titles).map(([action, label]) => [action, button(label, () => this.stroke({ do: action }))]),
    );
    for (const each of Object.values(this.buttons)) each.disabled = true;
    this.bar = element("div", { className: "gcn-inspector" }, hint());
    this.bar.addEventListener("focusin", ({ target }) => target.matches("input") && this.edits(true));
    this.next = element("span");
    const tools = element("div", { className: "gcn-tools" }, ...Object.values(this.buttons), this.next);
    const offline = element("div", { className: "gcn-offline", role: "status", hidden: true });
    offline.textContent = _("The server does not answer. Drawing is paused until it does.");
    this.frame = element("div", { className: "gcn-canvas" }, tools, this.surface, this.bar, offline);
    this.connection = onConnectionChange(() => {
      offline.hidden = isConnected();
      for (const part of [tools, this.surface, this.bar]) part.inert = !isConnected();
    });
    this.elements = [this.frame];
    this.sent = 0;
    this.frame.onkeydown = (event) => this.key(event);
    this.surface.addEventListener("pointerdown", (event) => (this.pressed = event), true);
    this.surface.addEventListener("pointerup", (event) => this.release(event), true);
  }

  async draw(data, look) {
    this.frame.style.height = `${data.height * look.zoom}px`;
    const vis = await library("vis/vis-network.min.js", "vis");
    // The page may have been left meanwhile. Off the page there is no room to fit the graph to.
    if (!this.surface.clientWidth) return;
    if (!this.network) this.start(vis);
    if (data.canvas.acknowledged < this.sent || this.dragging) return;
    const wanted = JSON.stringify([data.canvas, look]);
    if (wanted === this.drawn) return;
    const resized = this.look && (look.width !== this.look.width || look.zoom !== this.look.zoom);
    const grown = this.look ? look.zoom / this.look.zoom : 1;
    [this.drawn, this.look, this.graph] = [wanted, look, structuredClone(data.canvas)];
    for (const [action, each] of Object.entries(this.buttons)) each.disabled = this.graph[action] === false;
    this.select(this.selection && this.find(this.selection) ? this.selection : null);
    if (this.pinned) viewport.framing = viewport.drawnIn = this.graph.framing;
    this.pinned = false;
    // Nodes that the user has placed stay where they are when the canvas changes its size.
    const isPlaced = viewport.drawnIn === this.graph.framing;
    if (isPlaced) viewport.scale *= grown;
    this.place(resized && !isPlaced);
  }

  start(vis) {
    [this.nodes, this.edges] = [new vis.DataSet(), new vis.DataSet()];
    this.network = new vis.Network(this.surface, { nodes: this.nodes, edges: this.edges }, OPTIONS);
    this.frame.network = this.network;
    this.network.on("dragStart", ({ nodes }) => (this.dragging = nodes.length > 0));
    this.network.on("dragEnd", ({ nodes }) => (nodes.length ? this.drop(nodes[0]) : this.keepViewport()));
    this.network.on("zoom", () => this.keepViewport());
  }

  place(resized) {
    this.network.setSize("100%", "100%");
    if (resized || viewport.framing !== this.graph.framing) {
      const span = (key, room) => {
        const values = this.graph.nodes.length ? this.graph.nodes.map((node) => node[key]) : [0];
        const [low, high] = [Math.min(...values), Math.max(...values)];
        return [(low + high) / 2, room / (high - low + 110)];
      };
      const [[x, across], [y, down]] = [span("x", this.surface.clientWidth), span("y", this.surface.clientHeight)];
      const largest = (this.graph.nodes.length > 2 ? 1.3 : 1) * this.look.zoom;
      Object.assign(viewport, { framing: this.graph.framing, position: { x, y }, scale: Math.min(across, down, largest) });
    }
    this.network.moveTo({ position: viewport.position, scale: viewport.scale });
    this.paint();
  }

  keepViewport() {
    Object.assign(viewport, { position: this.network.getViewPosition(), scale: this.network.getScale() });
  }

  paint() {
    const themed = (colour) => this.look.colours[colour] ?? colour;
    const selected = this.selection && this.find(this.selection);
    const { nodes, edges, directed } = this.graph;
    const pixel = 1 / Math.min(1, viewport.scale ?? 1);
    const heaviest = edges.reduce((most, edge) => Math.max(most, edge.weight), 1);
    const drawnNodes = nodes.map((node) => {
      const inside = new TextEncoder().encode(node.name).length <= 3;
      const font = { size: Math.min(13 * pixel, 30), color: themed(INK), strokeWidth: 3, strokeColor: themed(PAPER) };
      return {
        id: node.name,
        label: node.label ?? node.name,
        x: node.x,
        y: node.y,
        shape: inside ? "circle" : "dot",
        size: 20,
        widthConstraint: inside && 44,
        margin: 3,
        font: inside ? { size: node.name.length > 2 ? 22 : 27, color: node.ink, strokeWidth: 0 } : font,
        color: { background: node.colour, border: themed(node === selected ? HIGHLIGHT : INK) },
        borderWidth: node === selected ? 7 : node.split === "train" ? 5 : 1,
      };
    });
    const weighed = (edge) => edge.weight !== 1 && edges.length <= 40;
    const pairs = new Set(edges.map((edge) => JSON.stringify([edge.source, edge.target])));
    const opposed = ({ source, target }) => source !== target && pairs.has(JSON.stringify([target, source]));
    const drawnEdges = edges.map((edge) => ({
      id: JSON.stringify([edge.source, edge.target]),
      from: edge.source,
      to: edge.target,
      // Two opposite arrows bend apart, or one would hide the other.
      smooth: { enabled: directed && opposed(edge), type: "curvedCW", roundness: 0.15 },
      arrows: { to: { enabled: directed, scaleFactor: 0.7 } },
      label: weighed(edge) ? String(Number(edge.weight.toPrecision(3))) : " ",
      font: { size: 15 * pixel, color: themed(INK), strokeWidth: 0, background: weighed(edge) ? themed(PAPER) : "none" },
      width: pixel * (edge === selected ? 5 : heaviest === 1 ? 1.6 : 1 + (4 * edge.weight) / heaviest),
      color: themed(edge === selected ? HIGHLIGHT : EDGE),
    }));
    for (const [set, items] of [[this.nodes, drawnNodes], [this.edges, drawnEdges]]) {
      const ids = new Set(items.map((item) => item.id));
      set.remove(set.getIds().filter((id) => !ids.has(id)));
      set.update(items);
    }
  }

  find({ node, source, target }) {
    if (node !== undefined) return this.graph.nodes.find((each) => each.name === node);
    return this.graph.edges.find((each) => each.source === source && each.target === target);
  }

  select(selection) {
    const described = JSON.stringify([selection, selection && this.find(selection)]);
    this.selection = selection;
    this.edits(this.isEditing);
    if (described !== this.described && !(selection && this.bar.contains(document.activeElement))) {
      this.described = described;
      const act = (stroke) => this.stroke(stroke);
      this.bar.replaceChildren(...(selection ? inspector(selection, this.find(selection), () => this.graph, act) : [hint()]));
    }
    this.paint();
  }

  /** Whoever has been in a node's fields goes from node to node to edit them, and joins none. */
  edits(wanted) {
    const hasNode = this.selection?.node !== undefined;
    this.isEditing = wanted && hasNode;
    const next = this.isEditing ? _("Click the next node to edit, or empty space.") : _("Click another node to join the two.");
    this.next.textContent = hasNode ? next : "";
  }

  stroke(stroke) {
    this.sent = send("stroke", { stroke });
    this.drawn = null;
    // After a stroke at some place, an answer that is still on its way must not move the picture.
    this.pinned = !(stroke.do in this.buttons);
    if (stroke.do === "clear") {
      Object.assign(this.graph, { nodes: [], edges: [] });
      this.place(true);
    }
    if (stroke.values?.name) this.selection = { node: stroke.values.name };
    else if (stroke.do !== "set") this.select(null);
  }

  /** Every click counts, however quick. vis-network would take two for a double click. */
  release(event) {
    const { pressed } = this;
    this.pressed = null;
    if (!pressed || !this.graph || event.button) return;
    if (Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > 6) return;
    this.surface.focus({ preventScroll: true });
    const box = this.surface.getBoundingClientRect();
    const point = { x: event.clientX - box.left, y: event.clientY - box.top };
    const at = this.network.DOMtoCanvas(point);
    const [node, first] = [this.nodeAt(at), this.selection?.node];
    const edge = node === undefined && this.network.getEdgeAt(point);
    if (node !== undefined && first !== undefined && node !== first && !this.isEditing) this.join(first, node);
    else if (node !== undefined) this.select(node === first ? null : { node });
    else if (edge) this.select({ source: JSON.parse(edge)[0], target: JSON.parse(edge)[1] });
    else if (this.selection) this.select(null);
    else this.add(at);
  }

  nodeAt({ x, y }, except) {
    return this.graph.nodes.find((node) => node.name !== except && Math.hypot(node.x - x, node.y - y) < 27)?.name;
  }

  add({ x, y }) {
    let number = Math.max(0, ...this.graph.nodes.map((node) => (/^\d{1,9}$/.test(node.name) ? +node.name : 0))) + 1;
    while (this.find({ node: String(number) })) number++;
    const place = { x: Math.round(x), y: Math.round(y) };
    this.graph.nodes.push({ name: String(number), class: "", ...place, ...this.graph.new_node_style });
    this.stroke({ do: "add-node", node: String(number), ...place });
  }

  join(source, target) {
    if (!this.find({ source, target })) this.graph.edges.push({ source, target, weight: 1 });
    this.stroke({ do: "add-edge", source, target });
  }

  /** A node that is dropped on another is joined to it, and goes back to its place. */
  drop(name) {
    this.dragging = false;
    const { x, y } = this.network.getPosition(name);
    const under = this.nodeAt({ x, y }, name);
    if (under !== undefined) return this.join(name, under);
    Object.assign(this.find({ node: name }), { x, y });
    this.stroke({ do: "set", node: name, values: { x, y } });
  }

  key(event) {
    const [key, command] = [event.key.toLowerCase(), event.ctrlKey || event.metaKey];
    if (isTyping(event) || !this.graph) return;
    if (command && (key === "z" || key === "y")) this.stroke({ do: key === "y" || event.shiftKey ? "redo" : "undo" });
    else if (["delete", "backspace"].includes(key) && this.selection) this.stroke({ do: "delete", ...this.selection });
    else if (key === "escape") this.select(null);
  }

  /** How the canvas stands, for export. A figure's y runs upwards. */
  state() {
    const corners = [{ x: 0, y: 0 }, { x: this.surface.clientWidth, y: this.surface.clientHeight }];
    const [from, to] = corners.map((corner) => this.network.DOMtoCanvas(corner));
    const ranges = { xaxis: [from.x, to.x], yaxis: [-to.y, -from.y] };
    return { frame: 0, ranges, hidden: [], selected: Object.values(this.selection ?? {}) };
  }

  destroy() {
    this.connection.disconnect();
    this.network?.destroy();
  }
}
