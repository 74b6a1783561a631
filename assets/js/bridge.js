// The one channel to Python, the address bar, and the keys of a talk. The other end is gcn_ui/bridge.py.
import { isDark, isTyping, onThemeChange } from "./dom.js";
import { clearNotices, notify, receive } from "./notices.js";
import { importOldLibrary, otherTabs } from "./library.js";
import { prompter } from "./notes_window.js";
import { note, noted } from "./storage.js";
import { lacksChineseFont, setLanguage } from "./i18n.js";

/** Untranslated, since it could not be read in Chinese. */
const NO_FONT =
  "This computer has no Chinese font. Install Noto Sans CJK SC (fonts-noto-cjk on Debian and Ubuntu) and restart the browser.";

let component = null;
let outbox = [];
/** The first message is the hello. */
let count = 1;
const received = new Set();
/** Messages follow the hello of their session, in order. */
let greet;
let imported;
let greeted = new Promise((resolve) => (greet = resolve));

const address = () => location.pathname + location.search;
const app = document.querySelector(".stApp");
export const isConnected = () => app.dataset.testConnectionState === "CONNECTED";

const markTheme = () => app.toggleAttribute("data-dark", isDark());
markTheme();
onThemeChange(markTheme);

const portal = document.getElementById("portal");
const markOpenCell = () => app.toggleAttribute("data-cell-open", !!portal.querySelector("input, textarea"));
new MutationObserver(markOpenCell).observe(portal, { childList: true, subtree: true });

/** The tab's place, with the last addresses that its page has had, the latest first. */
let memory = noted("memory");
/** The session before this one, with the strokes that it may not have acknowledged. */
let before = noted("left") ?? { token: "", strokes: [] };
const arrival = performance.getEntriesByType("navigation")[0]?.type;
// A page goes on working while its reload is fetched, so the reloaded address can be a few edits old.
const awaited = memory?.addresses?.slice(0, arrival === "reload" ? Infinity : 1) ?? [];
let returning = Boolean(awaited.includes(address()) || (arrival === "back_forward" && memory?.talk));
let addresses = [];

const left = () => before ?? { token: component.data.token, strokes: outbox.filter((each) => each.stroke) };

function post(message) {
  const { token, turns, items } = component.data;
  outbox.push({ token, turns, received: Object.keys(items), ...message });
  component.setStateValue("outbox", [...outbox]);
}

/** Returns the message's number, which Python gives back as `acknowledged`. */
export function send(kind, content = {}) {
  const number = ++count;
  greeted.then(() => post({ kind, number, ...content }));
  return number;
}

function hello() {
  const number = component ? ++count : 1;
  if (component) {
    returning ||= !before; // a page that has been greeted is where its memory says
    [before, outbox, greeted] = [left(), [], new Promise((resolve) => (greet = resolve))];
  }
  const then = greet;
  // The address may name an entry that is still in this browser's old storage.
  imported ??= importOldLibrary();
  imported.then(() => then(post({ kind: "hello", number, memory, before, returning })));
}

export default function (latest) {
  const { token, acknowledged, turns, query, items, saves, language } = latest.data;
  const isNewLanguage = language.code !== component?.data.language.code;
  if (isNewLanguage) setLanguage(language);
  if (component?.data.token !== token) hello();
  let mustAnswer = turns !== (component?.data.turns ?? 0);
  if (latest.data.talk && !component?.data.talk) clearNotices(); // they are not for the room
  if (isNewLanguage && lacksChineseFont()) notify(NO_FONT, true);
  if (saves !== (component?.data.saves ?? 0)) otherTabs.postMessage("saved");
  component = latest;
  outbox = outbox.filter((message) => message.number > acknowledged);
  for (const [id, item] of Object.entries(items)) {
    if (received.has(id)) continue;
    received.add(id);
    receive(item);
    mustAnswer = true;
  }
  notes.show(latest.data.talk);
  if (query !== null) {
    history.replaceState(history.state, "", location.pathname + (query && `?${query}`));
    addresses = [...new Set([address(), ...addresses])].slice(0, 10);
    note("memory", (memory = { ...latest.data.memory, addresses }));
    note("left", (before = null));
  }
  if (mustAnswer) send("received");
}

// Each run of the page takes in what other tabs have saved. Those of another port or browser cannot tell us.
otherTabs.onmessage = () => send("received");
document.addEventListener("visibilitychange", () => document.hidden || send("received"));

// Only a page that is leaving hands its session on. A duplicated tab copies the notes, and must not take it.
addEventListener("pagehide", () => component && note("left", left()));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

export function onConnectionChange(callback) {
  const observer = new MutationObserver(callback);
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return observer;
}

// Streamlit reconnects to a restarted server in silence, and the next click would be spent on waking it.
onConnectionChange(() => isConnected() && send("received"));

// The second half of a double click would hit whatever has moved under the pointer.
addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest?.("[class*=st-key-once-]") && event.stopPropagation(),
  true,
);

const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
/** The view puts here what moves a scene's animation, and says whether it had further to go. */
export const clicker = { step: () => false };
let lastAdvance = 0;

// A clicker's keys always work. Arrows are left to a field or a slider that has the focus.
function onKey(event) {
  const { talk, acknowledged } = component?.data ?? {};
  if (!talk || !(event.key in STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
  const needsArrows = isTyping(event) || event.target.closest?.(".stSlider, .stDataFrame");
  if (event.key.startsWith("Arrow") && needsArrows) return;
  event.preventDefault();
  event.stopPropagation();
  const by = STEPS[event.key];
  const mayAnimate = acknowledged >= lastAdvance && !(by > 0 && talk.asks);
  if (!(mayAnimate && clicker.step(talk.scene, by))) lastAdvance = send("advance", { by });
}

addEventListener("keydown", onKey, true);
const notes = prompter(onKey);
