// Turns the canvas's graph into the node and edge objects that vis-network draws.
//
// The functions here take the same `options`:
//   selected   the selected node or edge, if there is one
//   colours    the theme's replacements for the light colours
//   pixel      the length on the canvas that is at least one pixel on screen, so that zooming out keeps text legible

const INK = "#1b2433";
const EDGE = "#9aa6b8";
const HIGHLIGHT = "#d9480f";
const PAPER = "#ffffff";
/** A name of at most this many UTF-8 bytes fits inside its node. A longer one is written under it. */
const MAX_BYTES_INSIDE = 3;
/** With more edges than this, labels for the weights would be clutter. */
const MAX_LABELLED_EDGES = 40;

/** Return the id under which vis-network knows an edge. */
export function edgeId(source, target) {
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

function styleNode(node, { selected, colours, pixel }) {
  const isSelected = node === selected;
  const common = {
    id: node.name,
    label: node.label ?? node.name,
    x: node.x,
    y: node.y,
    size: 20,
    margin: 3,
    color: { background: node.colour, border: inTheme(isSelected ? HIGHLIGHT : INK, colours) },
    borderWidth: borderWidth(node, isSelected),
  };
  const fitsInside = new TextEncoder().encode(node.name).length <= MAX_BYTES_INSIDE;
  if (fitsInside) {
    const font = { size: node.name.length > 2 ? 22 : 27, color: node.ink, strokeWidth: 0 };
    return { ...common, shape: "circle", widthConstraint: 44, font };
  }
  const font = {
    size: Math.min(13 * pixel, 30),
    color: inTheme(INK, colours),
    strokeWidth: 3,
    strokeColor: inTheme(PAPER, colours),
  };
  return { ...common, shape: "dot", widthConstraint: false, font };
}

function borderWidth(node, isSelected) {
  if (isSelected) return 7;
  return node.split === "train" ? 5 : 1;
}

/** Return vis-network's objects for the graph's edges. */
export function styleEdges({ edges, directed }, { selected, colours, pixel }) {
  const maxWeight = edges.reduce((max, edge) => Math.max(max, edge.weight), 1);
  const ids = new Set(edges.map((edge) => edgeId(edge.source, edge.target)));
  return edges.map((edge) => {
    const { source, target, weight } = edge;
    const isSelected = edge === selected;
    const showsWeight = weight !== 1 && edges.length <= MAX_LABELLED_EDGES;
    const hasOppositeArrow = directed && source !== target && ids.has(edgeId(target, source));
    return {
      id: edgeId(source, target),
      from: source,
      to: target,
      // Two opposite arrows bend apart, because otherwise one would hide the other.
      smooth: { enabled: hasOppositeArrow, type: "curvedCW", roundness: 0.15 },
      arrows: { to: { enabled: directed, scaleFactor: 0.7 } },
      label: showsWeight ? formatWeight(weight) : " ",
      font: {
        size: 15 * pixel,
        color: inTheme(INK, colours),
        strokeWidth: 0,
        background: showsWeight ? inTheme(PAPER, colours) : "none",
      },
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

/** Write a weight with three significant digits, and without trailing zeros. */
function formatWeight(weight) {
  return String(Number(weight.toPrecision(3)));
}

function inTheme(colour, colours) {
  return colours[colour] ?? colour;
}
