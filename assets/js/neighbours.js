// Looks up the views that Python has prepared ahead, by their settings. See gcn_core/export/neighbours.py.
// An exported course includes this file. See player.js for the rules that follow from that.

/** Return a text that is the same for the same settings, in whatever order they were set. */
export function settingsKey(settings) {
  const names = Object.keys(settings).sort();
  return JSON.stringify(names.map((name) => [name, settings[name]]));
}

/** The number of the piece that is prepared for each position of the switches, and for each click then. */
export class NeighbourIndex {
  constructor() {
    this.pieceNumbers = new Map();
  }

  /** Each entry has the switches that are moved, what a click has sent, and the number of a piece. */
  add(entries) {
    for (const [switches, click, pieceNumber] of entries) {
      this.pieceNumbers.set(settingsKey(switches) + settingsKey(click), pieceNumber);
    }
  }

  /** Return the number of the piece, or undefined if none was prepared. */
  find(switches, click = {}) {
    return this.pieceNumbers.get(settingsKey(switches) + settingsKey(click));
  }
}

/** The pieces that views are made of, by number. */
export class PiecePool {
  constructor() {
    this.pieces = [];
  }

  add(pieces) {
    this.pieces = this.pieces.concat(pieces);
  }

  get(number) {
    return this.pieces[number];
  }

  getAll(numbers) {
    return numbers.map((number) => this.pieces[number]);
  }

  /** Put a view together. Its charts are in the form that `Plot.draw` takes. */
  view(number) {
    const { rows, equations, remarks } = this.get(number);
    const charts = rows.map((row) => this.getAll(row).map((chart) => this.wholeChart(chart)));
    return { rows: charts, equations: this.getAll(equations), remarks };
  }

  wholeChart({ layout, data, frames, ...chart }) {
    const figure = { layout: this.get(layout), data: this.getAll(data), frames: this.getAll(frames) };
    return { ...chart, json: JSON.stringify(figure) };
  }
}
