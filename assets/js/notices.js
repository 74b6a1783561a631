// The notices in the corner of the window. At most two are shown at once.
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";
import { appElement } from "./streamlit.js";

const container = element("div", { className: "gcn-notices", role: "alert" });
let temporaryNotice = null;

/**
 * Show a notice. A persistent one stays until the user closes it.
 * Any other disappears after `seconds`, or when the next notice or file arrives.
 * An error of either kind is also removed by `dismissErrors`.
 */
export function showNotice(text, { persistent = false, isError = false, seconds = 4 } = {}) {
  dismissTemporaryNotice();
  const notice = element("div", {}, element("span", {}, text));
  notice.toggleAttribute("data-error", isError);
  if (persistent) {
    notice.className = "gcn-persistent";
    notice.append(button(_("Close"), () => notice.remove()));
  } else {
    temporaryNotice = notice;
    setTimeout(() => notice.remove(), 1000 * seconds);
  }
  const others = [...container.children].filter((other) => other.firstChild.textContent !== text);
  // A warning about the user's work is never pushed out by a run of errors.
  const warnings = others.filter((other) => !other.hasAttribute("data-error"));
  const kept = warnings.length ? warnings : others;
  container.replaceChildren(...kept.slice(-1), notice);
  appElement().append(container);
}

/** Remove the notice that would disappear by itself, if there is one. */
export function dismissTemporaryNotice() {
  temporaryNotice?.remove();
  temporaryNotice = null;
}

/** Remove the errors, because the user has moved on. Warnings about their work stay. */
export function dismissErrors() {
  for (const notice of container.querySelectorAll("[data-error]")) notice.remove();
}

/** Remove all notices. */
export function clearNotices() {
  container.replaceChildren();
}
