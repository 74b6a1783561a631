// Renders the images that Python only describes: a figure, a whole slide, and the thumbnails of scenes.
import { element } from "./dom.js";
import { figureToSvg, svgToPng } from "./figure_images.js";
import { loadFontRule, loadPlotly } from "./vendor.js";

const SLIDE_WIDTH = 1280;
const SLIDE_HEIGHT = 720;
const THUMBNAIL_SCALE = 0.4;
const FONT_FAMILY = '"Source Sans", "Segoe UI", Helvetica, Arial, sans-serif';
const LINE_HEIGHT = 1.22;
/** Matches a piece of text within which a line may not break, as in gcn_core/export/line_breaks.py. */
const UNBREAKABLE = /[（“]?(?:[\u2e80-\uffef]|[^ \u2e80-\uffef]+)[，。、；：？！）”]* *| +/g;

/** Render a Plotly figure as "png" or "svg", and return the image's data URL. */
export async function renderFigure({ data, layout, scale }, format) {
  const svg = await figureToSvg(await loadPlotly(), { data, layout }, loadFontRule);
  return format === "png" ? svgToPng(svg, scale) : `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

/** Render a slide from its boxes of text, images and figures, and return the PNG's data URL. */
export async function renderSlide(boxes, scale) {
  const canvas = element("canvas", { width: SLIDE_WIDTH * scale, height: SLIDE_HEIGHT * scale });
  const context = canvas.getContext("2d");
  context.textBaseline = "middle";
  context.imageSmoothingQuality = "high";
  context.scale(scale, scale);
  context.fillStyle = "#fff";
  context.fillRect(0, 0, SLIDE_WIDTH, SLIDE_HEIGHT);
  for (const box of boxes) {
    if (box.image || box.figure) await drawImageBox(context, box, scale);
    else drawTextBox(context, box);
  }
  return canvas.toDataURL();
}

async function drawImageBox(context, { x, y, width, height, image, figure }, scale) {
  let src = image;
  if (!src) {
    const figureScale = (scale * width) / figure.layout.width;
    src = await renderFigure({ ...figure, scale: figureScale }, "png");
  }
  const picture = element("img", { src });
  await picture.decode();
  context.drawImage(picture, x, y, width, height);
}

/** Draw text from the top left of its box. A caption is centred across the box, and a title down it. */
function drawTextBox(context, { role, x, y, width, height, text, size, bold, colour }) {
  const isCaption = role === "caption";
  context.font = `${bold ? 700 : 400} ${size}px ${FONT_FAMILY}`;
  context.fillStyle = colour;
  context.textAlign = isCaption ? "center" : "left";

  const lines = text.split("\n").flatMap((line) => wrapText(context, line, width));
  const textHeight = lines.length * LINE_HEIGHT * size;
  const anchorX = isCaption ? x + width / 2 : x;
  const top = role === "title" ? y + (height - textHeight) / 2 : y;
  lines.forEach((line, index) => {
    const middle = top + (index + 0.5) * LINE_HEIGHT * size;
    context.fillText(line, anchorX, middle, width);
  });
}

function wrapText(context, text, maxWidth) {
  const lines = [];
  let line = "";
  for (const word of text.match(UNBREAKABLE) ?? []) {
    const widthWithWord = context.measureText((line + word).trimEnd()).width;
    if (line && widthWithWord > maxWidth) {
      lines.push(line);
      line = "";
    }
    line += word;
  }
  lines.push(line);
  return lines;
}

/** Maps a thumbnail's key to the promise of its boxes, that promise's `resolve`, and the promise of its image. */
const thumbnails = {};
let lastRendering = Promise.resolve();

/** Return a thumbnail's entry. Its boxes may arrive before or after its image is asked for. */
function thumbnailEntry(key) {
  if (!thumbnails[key]) {
    const entry = {};
    entry.boxes = new Promise((resolve) => {
      entry.provideBoxes = resolve;
    });
    thumbnails[key] = entry;
  }
  return thumbnails[key];
}

/** Take in the JSON from Python that describes a thumbnail's boxes. */
export function receiveThumbnail(key, boxesJson) {
  thumbnailEntry(key).provideBoxes(boxesJson);
}

/** Return a promise of a thumbnail's data URL. The thumbnail is rendered when it is first asked for. */
export function thumbnailUrl(key) {
  const entry = thumbnailEntry(key);
  entry.image ??= entry.boxes.then(queueThumbnail);
  return entry.image;
}

/** Render thumbnails one at a time, so that the page responds in between. A failure does not stop the rest. */
function queueThumbnail(boxesJson) {
  const previous = lastRendering.catch(() => {});
  lastRendering = previous.then(() => renderSlide(JSON.parse(boxesJson), THUMBNAIL_SCALE));
  return lastRendering;
}
