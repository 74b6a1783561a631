// The drawing canvas. Python owns the graph, and the canvas sends it each edit as a "stroke".
// A stroke shows here at once. Python's graph is taken over only when Python has acknowledged every stroke, so
// that a late answer never undoes a newer edit.
import { send } from "./bridge.js";
import { drawLabels } from "./canvas_labels.js";
import { edgeEnds, styleEdges, styleNodes } from "./canvas_style.js";
import { button, element, isTyping } from "./dom.js";
import { _ } from "./i18n.js";
import { edgeControls, nodeControls } from "./inspector.js";
import { isConnected, onConnectionChange } from "./streamlit.js";
import { loadVis } from "./vendor.js";

const VIS_OPTIONS = {
  physics: false,
  layout: { improvedLayout: false },
  nodes: { chosen: false },
  edges: { chosen: false, smooth: false },
  interaction: { selectConnectedEdges: false, zoomSpeed: 0.4 },
};
/** If the pointer moves by more pixels than this between press and release, it has dragged and not clicked. */
const MAX_CLICK_MOVEMENT = 6;
/** These two lengths are in the canvas's own units. */
const NODE_HIT_RADIUS = 27;
const FIT_PADDING = 110;
const MAX_FIT_SCALE = 1.3;

/**
 * The canvas's position and scale. This outlives the canvas, so the graph is where it was when the user comes back.
 * Python changes a graph's `framing` when the canvas should be fitted to it again. `framing` here is the value
 * that the viewport belongs to, and `editedFraming` the last one in which the user drew by hand.
 */
const viewport = { position: null, scale: 1, framing: null, editedFraming: null };

/** An editable drawing of the graph. It has the same interface as `Chart`, so it can take a chart's place in a view. */
export class Canvas {
  constructor() {
    /** The graph from Python, with the strokes since then applied to it. */
    this.graph = null;
    this.appearance = null;
    /** What is on screen, as JSON, so that an unchanged graph or selection is not drawn again. */
    this.drawnJson = null;
    this.inspectedJson = null;
    /** Either null, `{ node }` or `{ source, target }`, which is also how a stroke names its object. */
    this.selection = null;
    this.isEditingNodes = false;
    this.isDraggingNode = false;
    this.pointerDownEvent = null;
    this.lastStrokeNumber = 0;
    this.keepsViewport = false;

    this.createElements();
    this.elements = [this.frame, this.key];
    this.frame.onkeydown = (event) => this.onKeyDown(event);
    this.surface.addEventListener("pointerdown", (event) => this.onPointerDown(event), { capture: true });
    this.surface.addEventListener("pointerup", (event) => this.onPointerUp(event), { capture: true });
    this.inspector.addEventListener("focusin", ({ target }) => {
      if (target.matches("input")) this.setEditingNodes(true);
    });
    this.connectionObserver = onConnectionChange(() => this.showConnectionState());
  }

  createElements() {
    const labels = { undo: _("Undo"), redo: _("Redo"), tidy: _("Tidy"), clear: _("Clear") };
    const hints = {
      tidy: _("Arranges the nodes automatically."),
      clear: _("Starts a new, empty graph. Nothing is deleted."),
    };
    this.buttons = {};
    for (const [action, label] of Object.entries(labels)) {
      this.buttons[action] = button(label, () => this.sendStroke({ do: action }), hints[action]);
      this.buttons[action].disabled = true;
    }
    this.nextStepHint = element("span");
    this.toolbar = element("div", { className: "gcn-tools" }, ...Object.values(this.buttons), this.nextStepHint);
    this.surface = element("div", { className: "gcn-surface", tabIndex: 0, ariaLabel: _("Drawing canvas") });
    this.inspector = element("div", { className: "gcn-inspector" }, instructions());
    this.offlineMessage = element("div", { className: "gcn-offline", role: "status", hidden: true });
    this.offlineMessage.textContent = _("The connection to the server is lost. Drawing is paused until it returns.");
    const parts = [this.toolbar, this.surface, this.inspector, this.offlineMessage];
    this.frame = element("div", { className: "gcn-canvas" }, ...parts);
    this.key = element("div", { className: "gcn-key" });
  }

  showConnectionState() {
    const connected = isConnected();
    this.offlineMessage.hidden = connected;
    for (const part of [this.toolbar, this.surface, this.inspector]) part.inert = !connected;
  }

  /** Show the graph in `data.canvas`. See `Slot.draw` in view.js for `appearance`. */
  async draw(data, appearance) {
    this.frame.style.height = `${data.height * appearance.zoom}px`;
    const vis = await loadVis();
    // The user may have left the page meanwhile, and then there is no room to fit the graph to.
    if (!this.surface.clientWidth) return;
    if (!this.network) this.createNetwork(vis);
    const isOutOfDate = data.canvas.acknowledged < this.lastStrokeNumber;
    if (isOutOfDate || this.isDraggingNode) return;
    const json = JSON.stringify([data.canvas, appearance]);
    if (json === this.drawnJson) return;

    const oldAppearance = this.appearance ?? appearance;
    this.drawnJson = json;
    this.appearance = appearance;
    this.graph = structuredClone(data.canvas);
    for (const [action, actionButton] of Object.entries(this.buttons)) {
      // Python says whether undo and redo are possible. The other actions always are.
      actionButton.disabled = this.graph[action] === false;
    }
    this.key.replaceChildren(...this.graph.key.map(keyEntry));
    this.select(this.selectedItem() ? this.selection : null);
    this.updateViewport(oldAppearance);
  }

  createNetwork(vis) {
    this.visNodes = new vis.DataSet();
    this.visEdges = new vis.DataSet();
    this.network = new vis.Network(this.surface, { nodes: this.visNodes, edges: this.visEdges }, VIS_OPTIONS);
    this.frame.network = this.network; // The browser tests read the nodes' positions from this.
    this.network.on("dragStart", ({ nodes }) => {
      this.isDraggingNode = nodes.length > 0;
    });
    this.network.on("dragEnd", ({ nodes }) => {
      if (nodes.length) this.dropNode(nodes[0]);
      else this.rememberViewport();
    });
    this.network.on("zoom", () => this.rememberViewport());
    this.network.on("afterDrawing", (context) => this.writeLabels(context));
  }

  writeLabels(context) {
    if (!this.graph) return;
    const pixel = 1 / this.network.getScale();
    const { clientWidth, clientHeight } = this.surface;
    const options = {
      selected: this.selectedItem(),
      colours: this.appearance.colours,
      pixel,
      visible: { ...this.network.getViewPosition(), width: clientWidth * pixel, height: clientHeight * pixel },
      positions: this.network.getPositions(),
    };
    this.frame.labels = drawLabels(context, this.graph, options); // The browser tests read these.
  }

  updateViewport(oldAppearance) {
    const { width, zoom } = this.appearance;
    const { framing } = this.graph;
    if (this.keepsViewport) {
      viewport.framing = framing;
      viewport.editedFraming = framing;
    }
    this.keepsViewport = false;
    // Nodes that the user has placed stay where they are when the canvas changes its size.
    const isPlacedByUser = viewport.editedFraming === framing;
    if (isPlacedByUser) viewport.scale *= zoom / oldAppearance.zoom;
    const wasResized = width !== oldAppearance.width || zoom !== oldAppearance.zoom;
    this.applyViewport({ refit: wasResized && !isPlacedByUser });
  }

  applyViewport({ refit }) {
    this.network.setSize("100%", "100%");
    if (refit || viewport.framing !== this.graph.framing) this.fitViewport();
    this.network.moveTo({ position: viewport.position, scale: viewport.scale });
    this.paint();
  }

  fitViewport() {
    const { nodes, framing } = this.graph;
    const horizontal = fitInterval(nodes.map((node) => node.x), this.surface.clientWidth);
    const vertical = fitInterval(nodes.map((node) => node.y), this.surface.clientHeight);
    const maxScale = nodes.length > 2 ? MAX_FIT_SCALE : 1;
    viewport.framing = framing;
    viewport.position = { x: horizontal.centre, y: vertical.centre };
    viewport.scale = Math.min(horizontal.scale, vertical.scale, maxScale * this.appearance.zoom);
  }

  rememberViewport() {
    viewport.position = this.network.getViewPosition();
    viewport.scale = this.network.getScale();
  }

  paint() {
    const options = {
      selected: this.selectedItem(),
      colours: this.appearance.colours,
      pixel: 1 / Math.min(1, viewport.scale),
    };
    replaceItems(this.visNodes, styleNodes(this.graph, options));
    replaceItems(this.visEdges, styleEdges(this.graph, options));
  }

  findNode(name) {
    return this.graph.nodes.find((node) => node.name === name);
  }

  findEdge({ source, target }) {
    return this.graph.edges.find((edge) => edge.source === source && edge.target === target);
  }

  hasSelectedNode() {
    return this.selection?.node !== undefined;
  }

  /** Return the selected node or edge, if there is one and the graph still has it. */
  selectedItem() {
    if (!this.selection) return undefined;
    return this.hasSelectedNode() ? this.findNode(this.selection.node) : this.findEdge(this.selection);
  }

  select(selection) {
    this.selection = selection;
    this.setEditingNodes(this.isEditingNodes);
    const json = JSON.stringify([selection, this.selectedItem()]);
    const isInspectorInUse = selection !== null && this.inspector.contains(document.activeElement);
    if (json !== this.inspectedJson && !isInspectorInUse) {
      this.inspectedJson = json;
      this.inspector.replaceChildren(...this.inspectorContents());
    }
    this.paint();
  }

  inspectorContents() {
    if (!this.selection) return [instructions()];
    const sendStroke = (stroke) => this.sendStroke(stroke);
    if (this.hasSelectedNode()) return nodeControls(this.selectedItem(), () => this.graph, sendStroke);
    return edgeControls(this.selectedItem(), this.graph.directed, sendStroke);
  }

  /** After the user has been in a node's fields, a click on another node selects it instead of joining the two. */
  setEditingNodes(isEditing) {
    this.isEditingNodes = isEditing && this.hasSelectedNode();
    if (this.isEditingNodes) this.nextStepHint.textContent = _("Click another node to edit it next.");
    else if (this.hasSelectedNode()) this.nextStepHint.textContent = _("Click another node to join the two.");
    else this.nextStepHint.textContent = "";
  }

  sendStroke(stroke) {
    this.lastStrokeNumber = send("stroke", { stroke });
    this.drawnJson = null;
    // After a stroke at some place on the canvas, an answer that is still on its way must not move the picture.
    const isFromToolbar = stroke.do in this.buttons;
    this.keepsViewport = !isFromToolbar;
    if (stroke.do === "clear") {
      this.graph.nodes = [];
      this.graph.edges = [];
      this.applyViewport({ refit: true });
    }
    const newName = stroke.values?.name;
    if (newName) this.selection = { node: newName };
    else if (stroke.do !== "set") this.select(null);
  }

  onPointerDown(event) {
    this.pointerDownEvent = event;
  }

  /** Detect clicks here, because vis-network would take two quick ones for a double click. */
  onPointerUp(event) {
    const start = this.pointerDownEvent;
    this.pointerDownEvent = null;
    const isMainButton = event.button === 0;
    if (!start || !this.graph || !isMainButton) return;
    const movement = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY);
    if (movement > MAX_CLICK_MOVEMENT) return;
    this.surface.focus({ preventScroll: true });
    const box = this.surface.getBoundingClientRect();
    this.onClick({ x: event.clientX - box.left, y: event.clientY - box.top });
  }

  onClick(screenPoint) {
    const position = this.network.DOMtoCanvas(screenPoint);
    const node = this.nodeAt(position);
    if (node) {
      this.onNodeClick(node.name);
      return;
    }
    const clickedEdgeId = this.network.getEdgeAt(screenPoint);
    if (clickedEdgeId) this.select(edgeEnds(clickedEdgeId));
    else if (this.selection) this.select(null);
    else this.addNode(position);
  }

  onNodeClick(name) {
    const selectedName = this.selection?.node;
    if (name === selectedName) this.select(null);
    else if (this.hasSelectedNode() && !this.isEditingNodes) this.addEdge(selectedName, name);
    else this.select({ node: name });
  }

  nodeAt({ x, y }, { except } = {}) {
    const isHit = (node) => Math.hypot(node.x - x, node.y - y) < NODE_HIT_RADIUS;
    return this.graph.nodes.find((node) => node.name !== except && isHit(node));
  }

  addNode(position) {
    const name = this.nextNodeName();
    const x = Math.round(position.x);
    const y = Math.round(position.y);
    this.graph.nodes.push({ name, class: "", x, y, ...this.graph.new_node_style });
    this.sendStroke({ do: "add-node", node: name, x, y });
  }

  /** Return the next free number after the highest one that names a node. */
  nextNodeName() {
    const numberedNodes = this.graph.nodes.filter((node) => /^\d{1,9}$/.test(node.name));
    const numbers = numberedNodes.map((node) => Number(node.name));
    let number = Math.max(0, ...numbers) + 1;
    while (this.findNode(String(number))) number += 1;
    return String(number);
  }

  addEdge(source, target) {
    if (!this.findEdge({ source, target })) this.graph.edges.push({ source, target, weight: 1 });
    this.sendStroke({ do: "add-edge", source, target });
  }

  /** Move a node that has been dragged. If it is dropped on another, join the two and put it back instead. */
  dropNode(name) {
    this.isDraggingNode = false;
    const { x, y } = this.network.getPosition(name);
    const nodeBeneath = this.nodeAt({ x, y }, { except: name });
    if (nodeBeneath) {
      this.addEdge(name, nodeBeneath.name);
      return;
    }
    Object.assign(this.findNode(name), { x, y });
    this.sendStroke({ do: "set", node: name, values: { x, y } });
  }

  onKeyDown(event) {
    if (isTyping(event) || !this.graph) return;
    const key = event.key.toLowerCase();
    const hasCommandKey = event.ctrlKey || event.metaKey;
    const isDeleteKey = key === "delete" || key === "backspace";
    if (hasCommandKey && key === "y") this.sendStroke({ do: "redo" });
    else if (hasCommandKey && key === "z") this.sendStroke({ do: event.shiftKey ? "redo" : "undo" });
    else if (isDeleteKey && this.selection) this.sendStroke({ do: "delete", ...this.selection });
    else if (key === "escape") this.select(null);
  }

  /** Return the visible area and the selection, so that an export looks the same. */
  exportState() {
    const topLeft = this.network.DOMtoCanvas({ x: 0, y: 0 });
    const bottomRight = this.network.DOMtoCanvas({ x: this.surface.clientWidth, y: this.surface.clientHeight });
    // The canvas's y runs downwards, and a figure's runs upwards.
    const ranges = { xaxis: [topLeft.x, bottomRight.x], yaxis: [-bottomRight.y, -topLeft.y] };
    return { frame: 0, ranges, hidden: [], selected: Object.values(this.selection ?? {}) };
  }

  destroy() {
    this.connectionObserver.disconnect();
    this.network?.destroy();
  }
}

function instructions() {
  return _(
    "Click empty space to add a node, or two nodes to join them. Click a node or edge to edit it. Drag to move.",
  );
}

function keyEntry({ name, colour, has_ring }) {
  const dot = element("i", { className: has_ring ? "gcn-ring" : "" });
  dot.style.background = colour;
  return element("span", {}, dot, name);
}

/** Return the centre of some coordinates, and the scale at which they fit into `pixels` with padding. */
function fitInterval(coordinates, pixels) {
  const low = coordinates.length ? Math.min(...coordinates) : 0;
  const high = coordinates.length ? Math.max(...coordinates) : 0;
  return { centre: (low + high) / 2, scale: pixels / (high - low + FIT_PADDING) };
}

/** Make one of vis-network's data sets hold exactly these items. */
function replaceItems(dataSet, items) {
  const ids = new Set(items.map((item) => item.id));
  dataSet.remove(dataSet.getIds().filter((id) => !ids.has(id)));
  dataSet.update(items);
}
