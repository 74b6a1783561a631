// Small helpers for building the page. Text only ever goes in as text, never as HTML.
// Exported pages include this file. See player.js for the rules that follow from that.

/** Create an element with these properties and children. */
export function element(tag, properties = {}, ...children) {
  const created = document.createElement(tag);
  Object.assign(created, properties);
  created.append(...children);
  return created;
}

/** Create a button. `title` is its tooltip. */
export function button(label, onclick, title = "") {
  return element("button", { type: "button", textContent: label, onclick, title });
}

/** Create a list of suggestions, to which an input can refer by `id` in its `list` attribute. */
export function datalist(id, suggestions) {
  const options = suggestions.map((suggestion) => new Option(suggestion));
  return element("datalist", { id }, ...options);
}

/** Return whether a key event comes from a field in which the user types text. */
export function isTyping(event) {
  const textFields = "textarea, input:not([type=range], [type=checkbox], [type=radio])";
  return Boolean(event.target.closest?.(textFields));
}

/** Return whether Alt, Ctrl or Meta was held during a key event. */
export function hasModifierKey(event) {
  return event.altKey || event.ctrlKey || event.metaKey;
}
