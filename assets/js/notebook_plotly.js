// Finds Plotly for the outputs of a notebook, which all share one copy. See gcn_core/export/display/plotly_copy.py.
// A notebook's output includes this file. See player.js for the rules that follow from that.

const PLOTLY_MIME_TYPE = "application/vnd.plotly.v1+json";

/** Each output runs its own copy of this file, so what they share lives on the window. */
const sharedPlotly = (window.gcnExplorerPlotly ??= {});
sharedPlotly.promise ??= new Promise((resolve) => {
  sharedPlotly.resolve = resolve;
});

/**
 * Start to load Plotly, unless another output has: from `packedSource` if this output has the notebook's copy, and
 * otherwise from JupyterLab. With neither, the output waits for the one that has the copy.
 */
export function providePlotly(packedSource) {
  const extension = window._JUPYTERLAB?.["jupyterlab-plotly"];
  if (sharedPlotly.isProvided || !(packedSource || extension)) return;
  sharedPlotly.isProvided = true;
  sharedPlotly.resolve(packedSource ? unpackPlotly(packedSource) : plotlyOfExtension(extension));
}

/** Return a promise of Plotly. */
export function loadSharedPlotly() {
  return sharedPlotly.promise;
}

/** Return a promise of a text that is gzipped and in Base64. */
export function unpackText(packedText) {
  const bytes = Uint8Array.from(atob(packedText), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

/** Run Plotly's packed source. */
async function unpackPlotly(packedSource) {
  const source = await unpackText(packedSource);
  const module = { exports: {} };
  new Function("module", source)(module);
  return module.exports;
}

/** The plotly package installs an extension into JupyterLab, which loads Plotly when it draws its first figure. */
async function plotlyOfExtension(extension) {
  const createModule = await extension.get("./mimeExtension");
  const renderer = createModule().rendererFactory.createRenderer({ mimeType: PLOTLY_MIME_TYPE });
  await renderer.renderModel({ data: { [PLOTLY_MIME_TYPE]: { data: [], layout: {} } } });
  renderer.dispose();
  return window.Plotly;
}
