// Shows a talk's notes in a second window, for the lecturer's own screen. The clicker works there too.
import { element } from "./dom.js";
import { _ } from "./i18n.js";
import { SELECTORS } from "./streamlit.js";

const BODY_STYLE = "margin: 1.2rem; font: 22px/1.4 sans-serif; white-space: pre-wrap";

let notesWindow = null;
/** The current scene's heading, followed by its paragraphs. */
let lines = [];

/** Make the talk's button open the window. Key presses in that window go to `onKeyDown`. */
export function setUpNotesWindow(onKeyDown) {
  // Only the click itself may open a window, so this cannot wait for Python.
  function onClick({ target }) {
    if (target.closest?.(SELECTORS.notesWindowButton)) openWindow(onKeyDown);
  }
  addEventListener("click", onClick, { capture: true });
  addEventListener("pagehide", () => notesWindow?.close());
}

/** Show the notes of the talk's current scene if the window is open, or close the window if there is no talk. */
export function showNotes(talk) {
  if (!talk) {
    notesWindow?.close();
    return;
  }
  lines = talk.lines;
  fillWindow();
}

function openWindow(onKeyDown) {
  notesWindow = open("", "gcn-notes", "width=620,height=480");
  if (!notesWindow) return;
  notesWindow.document.title = _("Notes");
  notesWindow.document.onkeydown = onKeyDown;
  notesWindow.document.body.style.cssText = BODY_STYLE;
  fillWindow();
  // Close the popover that holds the button, so that the notes do not stay on the projector.
  setTimeout(() => document.querySelector(SELECTORS.openTalkPopover)?.click());
}

function fillWindow() {
  if (!notesWindow || notesWindow.closed) return;
  const [heading, ...texts] = lines;
  const paragraphs = texts.filter(Boolean).map((text) => element("p", {}, text));
  notesWindow.document.body.replaceChildren(element("h2", {}, heading), ...paragraphs);
}
