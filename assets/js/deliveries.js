// What Python sends unasked by any figure: notices, and files to save.
import { button, element, plotly } from "./dom.js";

const tray = element("div", { className: "gcn-tray", role: "alert" });
let passing = null;

/** A lasting notice stays until it is closed. Another goes after a while, or when the next thing arrives. */
export function notify(text, lasting = false, seconds = 4) {
  const notice = element("div", { className: lasting ? "gcn-lasting" : "" }, element("span", {}, text));
  passing?.remove();
  if (lasting) notice.append(button("Close", () => notice.remove()));
  else setTimeout(() => notice.remove(), 1000 * seconds);
  passing = lasting ? null : notice;
  tray.replaceChildren(...[...tray.children].filter((each) => each.firstChild.textContent !== text).slice(-1), notice);
  document.querySelector(".stApp").append(tray);
}

export async function receive(item) {
  if (item.notice) return notify(item.notice, item.lasting);
  let file = new Blob([Uint8Array.from(atob(item.content), (character) => character.charCodeAt(0))]);
  if (item.render) file = await picture(JSON.parse(await file.text()), item.render);
  const link = element("a", { href: URL.createObjectURL(file), download: item.filename });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  passing?.remove();
}

async function picture({ data, layout, scale }, format) {
  const options = { format, width: layout.width, height: layout.height, scale: format === "png" ? scale : 1 };
  return (await fetch(await (await plotly()).toImage({ data, layout }, options))).blob();
}
