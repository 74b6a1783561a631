// All the JavaScript that depends on the structure of Streamlit's page. The CSS of that kind is in
// assets/streamlit.css, and the Python in gcn_ui/streamlit_internals.py.

/** tests/browser/test_streamlit_selectors.py checks that each of these matches something. */
export const SELECTORS = {
  app: ".stApp",
  connectedApp: ".stApp[data-test-connection-state=CONNECTED]",
  scrollingArea: "[data-testid=stMain]",
  pageContent: "[data-testid=stMainBlockContainer]",
  /** A table puts the editor of an open cell into this element. */
  cellEditorHolder: "#portal",
  /** The arrow keys move from cell to cell in a table. */
  table: ".stDataFrame",
  singleClickButton: "[class*=st-key-once-]",
  notesWindowButton: ".st-key-notes-window button",
  openTalkPopover: ".st-key-talk [aria-expanded=true]",
  mainScript: "script[type=module][src*='static/js/']",
  toggle: "input[role=switch]",
  segment: "button[role=radio]",
};

/** Return the element that contains the whole app, and on which its colours are defined. */
export function appElement() {
  return document.querySelector(SELECTORS.app);
}

/** Return whether the page is connected to the server. */
export function isConnected() {
  return appElement().matches(SELECTORS.connectedApp);
}

/** Call a function whenever the connection's state changes. Return the observer, which can be disconnected. */
export function onConnectionChange(callback) {
  return observeAppAttribute("data-test-connection-state", callback);
}

/** Call a function whenever the page has run to its end. */
export function onRunEnd(callback) {
  observeAppAttribute("data-test-script-state", () => {
    if (appElement().dataset.testScriptState === "notRunning") callback();
  });
}

/** Import one of Streamlit's own scripts, by its file name. */
export function importStreamlitScript(name) {
  return import(new URL(name, document.querySelector(SELECTORS.mainScript).src));
}

/** Return the element of the control with this key, or null if it is not on the page. */
export function findControl(key) {
  return document.querySelector(`.st-key-${key}`);
}

/** Return the number of the chosen segment of a control. For a toggle it is 0 or 1. */
export function chosenIndex(control) {
  const toggle = control.querySelector(SELECTORS.toggle);
  if (toggle) return Number(toggle.checked);
  const segments = [...control.querySelectorAll(SELECTORS.segment)];
  return segments.findIndex((segment) => segment.ariaChecked === "true");
}

/** Call a function as soon as a toggle or a row of segments has changed, before the browser shows that. */
export function onChoiceChange(callback) {
  const observer = new MutationObserver(callback);
  observer.observe(appElement(), { subtree: true, attributeFilter: ["aria-checked", "data-selected"] });
}

/** Return whether the dark theme is in use. */
export function isDark() {
  return getComputedStyle(appElement()).colorScheme === "dark";
}

/** Call a function whenever the theme may have changed. */
export function onThemeChange(callback) {
  observeAppAttribute("class", callback);
}

function observeAppAttribute(name, callback) {
  const observer = new MutationObserver(callback);
  observer.observe(appElement(), { attributeFilter: [name] });
  return observer;
}

/** Keep the app's `data-dark` and `data-cell-open` attributes up to date, for streamlit.css. */
export function trackStateForStyles() {
  function markTheme() {
    // Menus stand outside the app's element.
    for (const part of [appElement(), document.body]) part.toggleAttribute("data-dark", isDark());
  }
  markTheme();
  onThemeChange(markTheme);

  const holder = document.querySelector(SELECTORS.cellEditorHolder);
  const observer = new MutationObserver(() => {
    const isCellOpen = holder.querySelector("input, textarea") !== null;
    appElement().toggleAttribute("data-cell-open", isCellOpen);
  });
  observer.observe(holder, { childList: true, subtree: true });
}

/**
 * Treat a double click on a button with a `once` key (see gcn_ui/controls.py) as a single click.
 * The second click would hit whatever had moved under the pointer.
 */
export function ignoreDoubleClicks() {
  function stopRepeatedClick(event) {
    const isRepeated = event.detail > 1;
    if (isRepeated && event.target.closest?.(SELECTORS.singleClickButton)) event.stopPropagation();
  }
  addEventListener("click", stopRepeatedClick, { capture: true });
}
