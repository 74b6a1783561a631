// Turns the canvas's graph into the node and edge objects that vis-network draws. Long names and weights are
// written by canvas_labels.js.
//
// The functions here take the same `options`:
//   selected   the selected node or edge, if there is one
//   colours    the theme's replacements for the light colours
//   pixel      the length on the canvas that is at least one pixel on screen, so that zooming out keeps edges visible

const INK = "#1b2433";
const EDGE = "#9aa6b8";
const HIGHLIGHT = "#d9480f";
const PAPER = "#ffffff";
/** A name of at most this many UTF-8 bytes fits inside its node. A longer one is written beside it. */
const MAX_BYTES_INSIDE = 3;
/** The radius of a node that has its name inside, and of one that has it beside, in the canvas's units. */
const CIRCLE_RADIUS = 25;
const DOT_RADIUS = 20;
/** An arrow that has an opposite one bends by this much, in vis-network's terms. */
const ROUNDNESS = 0.15;

/** Return the colours of a text on the canvas and of what lies behind it. */
export function textColours(colours) {
  return { ink: inTheme(INK, colours), paper: inTheme(PAPER, colours) };
}

/** Return whether a node's name is written inside it. */
export function hasNameInside(node) {
  return new TextEncoder().encode(node.name).length <= MAX_BYTES_INSIDE;
}

/** Return a node's radius in the canvas's units. */
export function nodeRadius(node) {
  return hasNameInside(node) ? CIRCLE_RADIUS : DOT_RADIUS;
}

/** Return the edges that have an arrow in the opposite direction. Both bend, or one would hide the other. */
export function bentEdges({ edges, directed }) {
  if (!directed) return new Set();
  const ids = new Set(edges.map((edge) => edgeId(edge.source, edge.target)));
  return new Set(edges.filter(({ source, target }) => source !== target && ids.has(edgeId(target, source))));
}

/** Return the id under which vis-network knows an edge. */
function edgeId(source, target) {
  return JSON.stringify([source, target]);
}

/** Return the two ends of the edge that has this id. */
export function edgeEnds(id) {
  const [source, target] = JSON.parse(id);
  return { source, target };
}

/** Return vis-network's objects for the graph's nodes. */
export function styleNodes(graph, options) {
  return graph.nodes.map((node) => styleNode(node, options));
}

function styleNode(node, { selected, colours }) {
  const isSelected = node === selected;
  const common = {
    id: node.name,
    x: node.x,
    y: node.y,
    size: DOT_RADIUS,
    margin: 3,
    color: { background: node.colour, border: inTheme(isSelected ? HIGHLIGHT : INK, colours) },
    borderWidth: borderWidth(node, isSelected),
  };
  if (!hasNameInside(node)) return { ...common, shape: "dot", widthConstraint: false, label: undefined };
  const font = { size: node.name.length > 2 ? 22 : 27, color: node.ink, strokeWidth: 0 };
  return { ...common, shape: "circle", widthConstraint: 44, label: node.name, font };
}

function borderWidth(node, isSelected) {
  if (isSelected) return 7;
  return node.split === "train" ? 5 : 1;
}

/** Return vis-network's objects for the graph's edges. */
export function styleEdges(graph, { selected, colours, pixel }) {
  const maxWeight = graph.edges.reduce((max, edge) => Math.max(max, edge.weight), 1);
  const bent = bentEdges(graph);
  return graph.edges.map((edge) => {
    const { source, target, weight } = edge;
    const isSelected = edge === selected;
    return {
      id: edgeId(source, target),
      from: source,
      to: target,
      smooth: { enabled: bent.has(edge), type: "curvedCW", roundness: ROUNDNESS },
      arrows: { to: { enabled: graph.directed, scaleFactor: 0.7 } },
      width: pixel * edgeWidth(weight, maxWeight, isSelected),
      color: inTheme(isSelected ? HIGHLIGHT : EDGE, colours),
    };
  });
}

function edgeWidth(weight, maxWeight, isSelected) {
  if (isSelected) return 5;
  if (maxWeight === 1) return 1.6;
  return 1 + (4 * weight) / maxWeight;
}

function inTheme(colour, colours) {
  return colours[colour] ?? colour;
}
