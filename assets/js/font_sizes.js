// Enlarges a figure's text, so that the back row of a lecture hall can read it.

/** Figures leave room for their text to grow by this factor, but only for text of at least this size. */
const MAX_GROWTH = 1.3;
const MIN_GROWING_SIZE = 12;

/**
 * Raise a figure's font sizes towards `targetSize`, in place.
 * Names inside nodes that are too small to grow are hidden, and can still be read by hovering.
 */
export function enlargeFonts({ data, layout }, targetSize) {
  function enlarge(size) {
    if (size < MIN_GROWING_SIZE) return size;
    const allowedSize = Math.min(targetSize, MAX_GROWTH * size);
    return Math.max(size, allowedSize);
  }

  function visit(part) {
    for (const [key, value] of Object.entries(part)) {
      if (key.endsWith("font") && value.size) {
        value.size = Array.isArray(value.size) ? value.size.map(enlarge) : enlarge(value.size);
      } else if (key === "annotations") {
        value.forEach(visit);
      } else if (value?.constructor === Object && key !== "meta") {
        visit(value);
      }
    }
  }

  for (const trace of data) {
    if (trace.mode === "markers+text" && trace.textfont.size < MIN_GROWING_SIZE) trace.mode = "markers";
  }
  visit(layout);
  data.forEach(visit);
}
