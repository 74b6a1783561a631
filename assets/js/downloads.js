// Saves or copies the files that Python sends (see `send_file` in gcn_ui/bridge.py).
import { element } from "./dom.js";
import { _ } from "./i18n.js";
import { dismissTemporaryNotice, showNotice } from "./notices.js";
import { renderFigure, renderSlide } from "./render_images.js";

const SLIDE_SCALE = 2;
const DOWNLOAD_URL_LIFETIME_MS = 60_000;

/** The clipboard write that is waiting for its image, and the promise of whether it succeeded. */
let pendingCopy = null;

/**
 * Start copying the next image that Python sends. Call this during a click.
 * Only the click itself may write to the clipboard, so the clipboard is given a promise of the image.
 */
export function reserveClipboard() {
  let provideImage;
  const image = new Promise((resolve) => {
    provideImage = resolve;
  });
  pendingCopy = { provideImage, succeeded: tryToCopy(image) };
}

async function tryToCopy(image) {
  try {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": image })]);
    return true;
  } catch {
    return false;
  }
}

/** Download a file from Python, or put it on the clipboard if the user asked for that. */
export async function receiveFile({ filename, content, render, copy }) {
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  let file = new Blob([bytes]);
  if (render) file = await renderImage(file, render);
  if (!copy) {
    download(file, filename);
    return;
  }
  pendingCopy?.provideImage(file);
  if (await pendingCopy?.succeeded) {
    showNotice(_("The picture is on the clipboard."));
    return;
  }
  download(file, filename);
  const message = _("The browser does not let this page copy, so the picture was saved as a file.");
  showNotice(message, { persistent: true, isError: true });
}

/** Turn the description of a slide or a figure into an image. `kind` is "slide", "png" or "svg". */
async function renderImage(descriptionFile, kind) {
  const description = JSON.parse(await descriptionFile.text());
  const rendering = kind === "slide" ? renderSlide(description, SLIDE_SCALE) : renderFigure(description, kind);
  const response = await fetch(await rendering);
  return response.blob();
}

function download(file, filename) {
  const link = element("a", { href: URL.createObjectURL(file), download: filename });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_URL_LIFETIME_MS);
  dismissTemporaryNotice();
}
