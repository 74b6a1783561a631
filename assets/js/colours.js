// Swaps a figure's colours for the dark theme. Python builds every figure in the light colours.

/** Values under these keys are data or text. They are left alone, even if a label looks like a colour. */
const DATA_KEYS = new Set(["text", "hovertext", "ticktext", "customdata", "name", "meta", "x", "y", "z"]);

/** Return a copy of a figure, or of any part of one, with each colour that is a key of `replacements` replaced. */
export function replaceColours(value, replacements) {
  if (typeof value === "string") return Object.hasOwn(replacements, value) ? replacements[value] : value;
  if (Array.isArray(value)) return value.map((item) => replaceColours(item, replacements));
  if (value === null || typeof value !== "object") return value;
  const copy = {};
  for (const [key, child] of Object.entries(value)) {
    copy[key] = DATA_KEYS.has(key) ? child : replaceColours(child, replacements);
  }
  return copy;
}
