// Turns a Plotly figure into an image, both in the app and in the browser that the server starts for exports.
// The latter gets this file as part of one plain script. See player.js for the rules that follow from that.
import { element } from "./dom.js";

/** An image cannot use the page's fonts. So a figure in the app's own font gets a copy of it. */
const OWN_FONT = '"Source Sans"';
/** Without this, Chromium on Linux moves letters to whole pixels, and text is not as wide as Python measured. */
export const EXACT_WIDTHS = "text { text-rendering: geometricPrecision; }";

/** Return a figure as the text of an SVG file. `fontRule` returns the CSS that holds the app's font. */
export async function figureToSvg(Plotly, { data, layout }, fontRule, scale = 1) {
  const options = { format: "svg", width: layout.width, height: layout.height, scale, imageDataOnly: true };
  const svg = await Plotly.toImage({ data, layout }, options);
  if (!layout.font?.family?.startsWith(OWN_FONT)) return svg;
  const startOfContent = svg.indexOf(">") + 1;
  const style = `<style>${await fontRule()} ${EXACT_WIDTHS}</style>`;
  return svg.slice(0, startOfContent) + style + svg.slice(startOfContent);
}

/** Return an `img` that shows this SVG, once it is ready to be drawn. */
export async function loadSvg(svg) {
  const src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const image = element("img", { src });
  try {
    await image.decode();
  } finally {
    URL.revokeObjectURL(src);
  }
  return image;
}

/** Return an SVG as the data URL of a PNG, which is `scale` times as large. */
export async function svgToPng(svg, scale) {
  const image = await loadSvg(svg);
  const [width, height] = [image.width, image.height].map((length) => Math.round(scale * length));
  const canvas = element("canvas", { width, height });
  // This keeps the canvas in ordinary memory, from which its pixels are read faster.
  canvas.getContext("2d", { willReadFrequently: true }).drawImage(image, 0, 0, width, height);
  return canvas.toDataURL();
}
