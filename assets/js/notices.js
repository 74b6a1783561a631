// The notices in the corner of the window. At most two are shown at once.
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";
import { appElement } from "./streamlit.js";

const container = element("div", { className: "gcn-notices", role: "alert" });
let temporaryNotice = null;

/**
 * Show a notice. A persistent one stays until the user closes it.
 * Any other disappears after `seconds`, or when the next notice or file arrives.
 */
export function showNotice(text, { persistent = false, seconds = 4 } = {}) {
  dismissTemporaryNotice();
  const notice = element("div", {}, element("span", {}, text));
  if (persistent) {
    notice.className = "gcn-persistent";
    notice.append(button(_("Close"), () => notice.remove()));
  } else {
    temporaryNotice = notice;
    setTimeout(() => notice.remove(), 1000 * seconds);
  }
  const differentNotices = [...container.children].filter((other) => other.firstChild.textContent !== text);
  container.replaceChildren(...differentNotices.slice(-1), notice);
  appElement().append(container);
}

/** Remove the notice that would disappear by itself, if there is one. */
export function dismissTemporaryNotice() {
  temporaryNotice?.remove();
  temporaryNotice = null;
}

/** Remove all notices. */
export function clearNotices() {
  container.replaceChildren();
}
