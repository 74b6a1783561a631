// Loads the third-party libraries, which this app's own server provides (see gcn_ui/server.py).
import { element } from "./dom.js";

/** Maps a library's global name to the promise of that library, so that each is loaded only once. */
const libraries = {};

function loadLibrary(path, globalName) {
  libraries[globalName] ??= new Promise((resolve, reject) => {
    const script = element("script", {
      src: new URL(`../${path}`, import.meta.url),
      onload: () => resolve(window[globalName]),
      onerror: reject,
    });
    document.head.append(script);
  });
  return libraries[globalName];
}

/** Return a promise of Plotly. */
export function loadPlotly() {
  return loadLibrary("plotly/plotly.min.js", "Plotly");
}

/** Return a promise of vis-network. */
export function loadVis() {
  return loadLibrary("vis/vis-network.min.js", "vis");
}

let fontRule = null;

/** Return a promise of a CSS rule that holds the app's whole font. */
export function loadFontRule() {
  fontRule ??= fetch(new URL("../font.css", import.meta.url)).then((response) => response.text());
  return fontRule;
}
