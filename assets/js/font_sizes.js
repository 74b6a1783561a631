// Type for the back row. Figures leave their labels room to grow by so much, from this size up.
const [MOST_GROWTH, LEAST] = [1.3, 12];

/** Raises a figure's type towards `smallest`. Names in nodes that are too small for that are left to the hover. */
export function enlarge({ data, layout }, smallest) {
  const raised = (size) => (size < LEAST ? size : Math.max(size, Math.min(smallest, MOST_GROWTH * size)));
  function visit(part) {
    for (const [key, value] of Object.entries(part)) {
      if (/font$/.test(key) && value.size) value.size = value.size.map?.(raised) ?? raised(value.size);
      else if (key === "annotations") value.forEach(visit);
      else if (value?.constructor === Object && key !== "meta") visit(value);
    }
  }
  for (const trace of data) if (trace.mode === "markers+text" && trace.textfont.size < LEAST) trace.mode = "markers";
  [layout, ...data].forEach(visit);
}
