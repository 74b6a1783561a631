// What Python sends unasked by any figure: notices, and files to save.
import { button, element } from "./dom.js";
import { paintFigure, paintSlide, takeThumbnail } from "./render_images.js";
import { _ } from "./i18n.js";

const tray = element("div", { className: "gcn-notices", role: "alert" });
let passing = null;

/** A lasting notice stays until it is closed. Another goes after a while, or when the next thing arrives. */
export function notify(text, lasting = false, seconds = 4) {
  const notice = element("div", { className: lasting ? "gcn-persistent" : "" }, element("span", {}, text));
  passing?.remove();
  if (lasting) notice.append(button(_("Close"), () => notice.remove()));
  else setTimeout(() => notice.remove(), 1000 * seconds);
  passing = lasting ? null : notice;
  tray.replaceChildren(...[...tray.children].filter((each) => each.firstChild.textContent !== text).slice(-1), notice);
  document.querySelector(".stApp").append(tray);
}

export const clearNotices = () => tray.replaceChildren();

let copying = null;

/** The clipboard may be written only by the click itself, so it is promised the picture that is to come. */
export function copyNext() {
  let give;
  const picture = new Promise((resolve) => (give = resolve));
  const write = async () => navigator.clipboard.write([new ClipboardItem({ "image/png": picture })]);
  copying = { give, done: write().then(() => true, () => false) };
}

export async function receive(item) {
  if (item.notice) return notify(item.notice, item.lasting);
  if (item.thumbnail) return takeThumbnail(item.thumbnail, item.boxes);
  let file = new Blob([Uint8Array.from(atob(item.content), (character) => character.charCodeAt(0))]);
  if (item.render) {
    const described = JSON.parse(await file.text());
    const address = await (item.render === "slide" ? paintSlide(described, 2) : paintFigure(described, item.render));
    file = await (await fetch(address)).blob();
  }
  if (item.copy) copying?.give(file);
  if (item.copy && (await copying?.done)) return notify(_("The picture is on the clipboard."));
  const link = element("a", { href: URL.createObjectURL(file), download: item.filename });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  passing?.remove();
  if (item.copy) notify(_("The browser does not let this page copy, so the picture was saved as a file."), true);
}
