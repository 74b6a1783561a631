// Pictures that the browser makes from what Python describes: a figure, a whole slide, and thumbnails.
import { element, plotly } from "./dom.js";

const FONT = '"Segoe UI", Helvetica, Arial, sans-serif';
const LEADING = 1.22;
/** What no line break parts, as in slides/layout.py. */
const WORD = /[（“]?(?:[\u2e80-\uffef]|[^ \u2e80-\uffef]+)[，。、；：？！）”]* *| +/g;

/** Both return the picture's address. */
export async function paintFigure({ data, layout, scale }, format) {
  const options = { format, width: layout.width, height: layout.height, scale: format === "png" ? scale : 1 };
  return (await plotly()).toImage({ data, layout }, options);
}

export async function paintSlide(boxes, scale) {
  const canvas = element("canvas", { width: 1280 * scale, height: 720 * scale });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", textBaseline: "middle", imageSmoothingQuality: "high" });
  pen.scale(scale, scale);
  pen.fillRect(0, 0, 1280, 720);
  for (const { role, x, y, width, height, text, size, bold, colour, image, figure } of boxes) {
    if (image || figure) {
      const src = image ?? (await paintFigure({ ...figure, scale: (scale * width) / figure.layout.width }, "png"));
      const picture = element("img", { src });
      await picture.decode();
      pen.drawImage(picture, x, y, width, height);
      continue;
    }
    const isCentred = role === "caption";
    Object.assign(pen, { font: `${bold ? 700 : 400} ${size}px ${FONT}`, fillStyle: colour, textAlign: isCentred ? "center" : "left" });
    const lines = text.split("\n").flatMap((line) => wrapped(line, width, pen));
    const top = y + (role === "title" ? (height - lines.length * LEADING * size) / 2 : 0);
    lines.forEach((line, i) => pen.fillText(line, x + (isCentred ? width / 2 : 0), top + (i + 0.5) * LEADING * size, width));
  }
  return canvas.toDataURL();
}

function wrapped(text, width, pen) {
  const lines = [""];
  for (const word of text.match(WORD) ?? []) {
    if (lines.at(-1) && pen.measureText((lines.at(-1) + word).trimEnd()).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

const thumbnails = {};
let queue = Promise.resolve();

function slot(key) {
  if (!thumbnails[key]) {
    const made = (thumbnails[key] = {});
    made.boxes = new Promise((resolve) => (made.take = resolve));
  }
  return thumbnails[key];
}

export const takeThumbnail = (key, boxes) => slot(key).take(boxes);

/** It is painted when it is first asked for, and one at a time, so that the page answers in between. */
export function thumbnail(key) {
  const paint = (boxes) => (queue = queue.catch(() => {}).then(() => paintSlide(JSON.parse(boxes), 0.4)));
  return (slot(key).picture ??= slot(key).boxes.then(paint));
}
