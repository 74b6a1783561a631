// Small helpers for the page. Text only ever goes in as text, never as HTML.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label, onclick, title = "") {
  return element("button", { type: "button", textContent: label, onclick, title });
}

const libraries = {};

/** A library from this server, loaded once. */
export function library(path, name) {
  return (libraries[name] ??= new Promise((resolve, onerror) => {
    const onload = () => resolve(window[name]);
    document.head.append(element("script", { src: new URL(`../${path}`, import.meta.url), onload, onerror }));
  }));
}

export const plotly = () => library("plotly/plotly.min.js", "Plotly");

const app = () => document.querySelector(".stApp");

export const isDark = () => getComputedStyle(app()).colorScheme === "dark";

export function onThemeChange(callback) {
  new MutationObserver(callback).observe(app(), { attributeFilter: ["class"] });
}

const TEXT = new Set(["text", "hovertext", "ticktext", "customdata", "name", "meta", "x", "y", "z"]);

/** A copy of part of a figure with its colours swapped. A label that looks like a colour stays. */
export function recoloured(value, colours) {
  if (typeof value === "string") return Object.hasOwn(colours, value) ? colours[value] : value;
  if (Array.isArray(value)) return value.map((item) => recoloured(item, colours));
  if (!value || typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, v]) => [key, TEXT.has(key) ? v : recoloured(v, colours)]);
  return Object.fromEntries(entries);
}

export const isTyping = (event) =>
  Boolean(event.target.closest?.("textarea, input:not([type=range], [type=checkbox], [type=radio])"));
