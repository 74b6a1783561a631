// Writes the long names and the edges' weights on the canvas, each where it covers no node and no other text.
// A text that has no room is left out. Zooming in makes room, and selecting a node or an edge shows it in full.
//
// All lengths are in the canvas's units. A box has a centre `x`, `y`, a `width` and a `height`.
import { bentEdges, hasNameInside, nodeRadius, textColours } from "./canvas_style.js";

/** These sizes are in pixels on screen, however far the canvas is zoomed. */
const NAME_FONT_SIZE = 13;
const WEIGHT_FONT_SIZE = 14;
const TEXT_PADDING = 2;
const GLOW_WIDTH = 3;
/** With more edges than this, labels for the weights would be clutter. */
const MAX_LABELLED_EDGES = 40;
/** The directions from a node in which its name may stand, in order of preference. y runs downwards. */
const NAME_SIDES = [[0, 1], [1, 0], [-1, 0], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];
/** How far along its edge a weight may stand, in order of preference. */
const WEIGHT_POSITIONS = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82];
/** A bent arrow's control point lies this fraction of its length to the left of the straight line. */
const BEND = 0.134;
/** A self-loop stands at its node's top right. Its weight may stand at these offsets from the node. */
const LOOP_OFFSETS = [[48, -48], [66, -20], [20, -66]];

/**
 * Draw the texts, and return the box of each together with its `text`.
 *
 * `options` has the `selected` node or edge, the theme's `colours`, the length of a `pixel` on the canvas, the
 * box that is `visible`, and the nodes' `positions` by name, which follow a node that is being dragged.
 */
export function drawLabels(context, graph, options) {
  const { selected, colours, pixel, visible, positions } = options;
  const nodes = graph.nodes.filter((node) => positions[node.name]);
  const obstacles = nodes.map((node) => nodeBox(node, positions[node.name]));
  const labels = [];

  /** Take the first of a text's possible boxes that is free. */
  function place(text, boxes) {
    const isFree = (box) => !obstacles.some((obstacle) => overlap(obstacle, box));
    const box = boxes.find((candidate) => contains(visible, candidate) && isFree(candidate));
    if (box) {
      obstacles.push(box);
      labels.push({ text, ...box });
    }
    return box;
  }

  const { ink, paper } = textColours(colours);
  context.save();
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(context, { fillStyle: ink, strokeStyle: paper, lineWidth: GLOW_WIDTH * pixel });
  const namedBeside = nodes.filter((node) => !hasNameInside(node));
  for (const node of selectedFirst(namedBeside, selected)) {
    const text = node.label ?? node.name;
    const size = setFontAndMeasure(context, text, NAME_FONT_SIZE, pixel);
    const box = place(text, nameBoxes(positions[node.name], nodeRadius(node), size));
    if (!box) continue;
    context.strokeText(text, box.x, box.y);
    context.fillText(text, box.x, box.y);
  }

  const bent = bentEdges(graph);
  for (const edge of selectedFirst(weightedEdges(graph, positions), selected)) {
    const text = formatWeight(edge.weight);
    const size = setFontAndMeasure(context, text, WEIGHT_FONT_SIZE, pixel);
    const centres = weightCentres(positions[edge.source], positions[edge.target], bent.has(edge), size);
    const box = place(text, centres.map((centre) => ({ ...centre, ...size })));
    if (!box) continue;
    context.fillStyle = paper;
    context.fillRect(box.x - box.width / 2, box.y - box.height / 2, box.width, box.height);
    context.fillStyle = ink;
    context.fillText(text, box.x, box.y);
  }
  context.restore();
  return labels;
}

function selectedFirst(items, selected) {
  return items.includes(selected) ? [selected, ...items.filter((item) => item !== selected)] : items;
}

function weightedEdges({ edges }, positions) {
  if (edges.length > MAX_LABELLED_EDGES) return [];
  return edges.filter(({ source, target, weight }) => weight !== 1 && positions[source] && positions[target]);
}

/** Return the size of a text's box. The context keeps the font, for drawing that text. */
function setFontAndMeasure(context, text, fontSize, pixel) {
  context.font = `${fontSize * pixel}px arial`;
  const width = context.measureText(text).width + 2 * TEXT_PADDING * pixel;
  return { width, height: (fontSize + TEXT_PADDING) * pixel };
}

/** A node is round, so its box is a little smaller than the square around it. */
function nodeBox(node, position) {
  const side = 1.8 * nodeRadius(node);
  return { ...position, width: side, height: side };
}

function nameBoxes({ x, y }, radius, size) {
  return NAME_SIDES.map(([right, down]) => ({
    x: x + right * (radius + size.width / 2),
    y: y + down * (radius + size.height / 2),
    ...size,
  }));
}

/** Return the points where an edge's weight may stand: on the edge, or else just beside it. */
function weightCentres(from, to, isBent, size) {
  if (from === to) return LOOP_OFFSETS.map(([dx, dy]) => ({ x: from.x + dx, y: from.y + dy }));
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const length = Math.hypot(dx, dy) || 1;
  const left = { x: dy / length, y: -dx / length };
  const besideEdge = (Math.abs(left.x) * size.width + Math.abs(left.y) * size.height) / 2;
  // The weight of a bent arrow stays on its own side, away from the opposite arrow.
  const shifts = isBent ? [0, besideEdge] : [0, besideEdge, -besideEdge];

  function centre(along, shift) {
    const bulge = isBent ? 2 * along * (1 - along) * BEND * length : 0;
    return { x: from.x + along * dx + (bulge + shift) * left.x, y: from.y + along * dy + (bulge + shift) * left.y };
  }
  return shifts.flatMap((shift) => WEIGHT_POSITIONS.map((along) => centre(along, shift)));
}

function overlap(one, other) {
  const meetsAcross = 2 * Math.abs(one.x - other.x) < one.width + other.width;
  return meetsAcross && 2 * Math.abs(one.y - other.y) < one.height + other.height;
}

function contains(outer, inner) {
  const fitsAcross = 2 * Math.abs(outer.x - inner.x) <= outer.width - inner.width;
  return fitsAcross && 2 * Math.abs(outer.y - inner.y) <= outer.height - inner.height;
}

/** Write a weight with three significant digits, and without trailing zeros. */
function formatWeight(weight) {
  return String(Number(weight.toPrecision(3)));
}
