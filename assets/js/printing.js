// What gcn_core/export/browser.py calls in the browser that it starts. Plotly is on that page already.
// That page gets this file as part of one plain script. See player.js for the rules that follow from that.
import { element } from "./dom.js";
import { EXACT_WIDTHS, figureToSvg, loadSvg, svgToPng } from "./figure_images.js";

let embeddedFont = "";

// Plotly logs a stack trace for each bar that a number colours, which takes a fifth of the time of a matrix.
Plotly.setPlotConfig({ logging: 0 });

/** Load the font from its CSS rule. Plotly measures text on the page, before the figure becomes an image. */
export async function loadFont(rule) {
  embeddedFont = rule;
  document.head.append(element("style", { textContent: `${rule} ${EXACT_WIDTHS}` }));
  await Promise.all([...document.fonts].map((font) => font.load()));
}

/** Return the text of an SVG file of this width. */
export function drawSvg(figure, width) {
  return figureToSvg(Plotly, figure, () => embeddedFont, width / figure.layout.width);
}

/** Return a PNG file of this width, in Base64. */
export async function drawPng(figure, width) {
  const svg = await drawSvg(figure, figure.layout.width);
  const url = await svgToPng(svg, width / figure.layout.width);
  return url.slice(url.indexOf(",") + 1);
}

/** Make the figure all that the page shows, on paper of this width and of the figure's own shape. */
export async function showForPrinting(figure, width) {
  const image = await loadSvg(await drawSvg(figure, width));
  const height = (width * figure.layout.height) / figure.layout.width;
  const rules = `@page { size: ${width}px ${height}px; margin: 0 } img { position: absolute; inset: 0 }`;
  document.getElementById("printed")?.remove();
  document.body.append(element("div", { id: "printed" }, element("style", { textContent: rules }), image));
}
