// The message channel to Python, whose end is gcn_ui/bridge.py. It also keeps the address bar up to date, and
// remembers the tab's place across reloads and restarts of the server.
import { currentAddress, followHistory, showQuery } from "./address_bar.js";
import { handleClickerKey } from "./clicker.js";
import { receiveFile } from "./downloads.js";
import { lacksChineseFont, setLanguage } from "./i18n.js";
import { announceSave, importOldLibrary, onSaveInOtherTab } from "./library.js";
import { setUpNotesWindow, showNotes } from "./notes_window.js";
import { clearNotices, dismissErrors, showNotice } from "./notices.js";
import { receiveThumbnail } from "./render_images.js";
import { readFromTab, writeToTab } from "./storage.js";
import { ignoreDoubleClicks, isConnected, onConnectionChange, trackStateForStyles } from "./streamlit.js";

/** This is not translated, because without the font it could not be read in Chinese. */
const NO_CHINESE_FONT =
  "This computer has no Chinese font. " +
  "Install Noto Sans CJK SC (fonts-noto-cjk on Debian and Ubuntu) and restart the browser.";
const SNAPSHOT_KEY = "memory";
const PREVIOUS_SESSION_KEY = "left";
const MAX_RECENT_ADDRESSES = 10;
/** The number of a page's first hello. It is reserved, since other messages may be queued before it is sent. */
const FIRST_HELLO_NUMBER = 1;

/** The latest data from Python, with the function that sends state back. It is null until the first update. */
let component = null;
/** The messages that Python has not acknowledged yet. */
let outbox = [];
let lastMessageNumber = FIRST_HELLO_NUMBER;
const receivedItemIds = new Set();

/** Messages wait for this promise, so that they follow the hello of their session, in order. */
let helloSent;
let resolveHelloSent;
let oldLibraryImport = null;

/** The tab's place as Python last described it, with the page's recent addresses. */
let snapshot = readFromTab(SNAPSHOT_KEY);
/** The addresses that this page has had, with the latest first. */
let recentAddresses = [];
/** The previous session's token, and the strokes that it may have missed. It is null once Python has them. */
let previousSession = readFromTab(PREVIOUS_SESSION_KEY) ?? { token: "", strokes: [] };
/** True if the tab is to go back to where it was, and false if it has opened a new address. */
let isReturning = hasReturnedToSnapshot();

/** Send a message to Python. Return its number, which Python reports as `acknowledged` once it has acted. */
export function send(kind, content = {}) {
  lastMessageNumber += 1;
  const number = lastMessageNumber;
  helloSent.then(() => post({ kind, number, ...content }));
  return number;
}

/** Return whether Python has yet to act on a message, which may change the view. */
export function hasUnansweredMessage() {
  return lastMessageNumber > (component?.data.acknowledged ?? 0);
}

/** Make the page run again. Like any message, this also confirms what has arrived from Python. */
export function requestRerun() {
  send("received");
}

/** Take in the state that `send_state` in Python has sent. */
export default function update(latest) {
  const data = latest.data;
  const oldData = component?.data;
  const isNewLanguage = data.language.code !== oldData?.language.code;
  if (isNewLanguage) setLanguage(data.language);
  if (data.token !== oldData?.token) sendHello();
  // The audience is not meant to see the notices from before the talk.
  if (data.talk && !oldData?.talk) clearNotices();
  const hasMovedOn = data.page !== oldData?.page || data.successful_actions !== oldData?.successful_actions;
  if (hasMovedOn) dismissErrors();
  if (isNewLanguage && lacksChineseFont()) showNotice(NO_CHINESE_FONT, { persistent: true });
  if (data.save_count !== (oldData?.save_count ?? 0)) announceSave();

  component = latest;
  outbox = outbox.filter((message) => message.number > data.acknowledged);
  const hadLargeItems = receiveItems(data.items);
  showNotes(data.talk);
  if (data.query !== null) rememberPlace(data);
  const hasSwitchedPage = data.page_switches !== (oldData?.page_switches ?? 0);
  // Python repeats an item until it is confirmed. A notice is small, and can wait for the next message.
  if (hadLargeItems || hasSwitchedPage) requestRerun();
}

function post(message) {
  const { token, page_switches, items } = component.data;
  outbox.push({ token, page_switches, received: Object.keys(items), ...message });
  component.setStateValue("outbox", [...outbox]);
}

function holdMessagesUntilHello() {
  helloSent = new Promise((resolve) => {
    resolveHelloSent = resolve;
  });
}

/** Tell a new session where this tab was. A session is new after a page load, or if the server forgot the tab. */
async function sendHello() {
  let number = FIRST_HELLO_NUMBER;
  const hadSession = component !== null;
  if (hadSession) {
    lastMessageNumber += 1;
    number = lastMessageNumber;
    // If the last session answered its hello, the snapshot says where the tab is.
    if (previousSession === null) isReturning = true;
    previousSession = sessionToHandOver();
    outbox = [];
    holdMessagesUntilHello();
  }
  const releaseMessages = resolveHelloSent;
  // The address may name an entry that is still in this browser's old storage.
  oldLibraryImport ??= importOldLibrary();
  await oldLibraryImport;
  post({ kind: "hello", number, snapshot, previous: previousSession, is_returning: isReturning });
  releaseMessages();
}

/** Return what the next session needs in order to take over from this one. */
function sessionToHandOver() {
  if (previousSession !== null) return previousSession;
  return { token: component.data.token, strokes: outbox.filter((message) => message.stroke) };
}

/** Act on the notices, thumbnails and files that have not been seen before. Return whether any was no notice. */
function receiveItems(items) {
  const newItems = Object.entries(items).filter(([id]) => !receivedItemIds.has(id));
  for (const [id, item] of newItems) {
    receivedItemIds.add(id);
    if (item.notice) showNotice(item.notice, { persistent: item.persistent, isError: item.is_error });
    else if (item.thumbnail) receiveThumbnail(item.thumbnail, item.boxes);
    else receiveFile(item);
  }
  return newItems.some(([, item]) => !item.notice);
}

function rememberPlace(data) {
  showQuery(data.page, data.query, data.acknowledged);
  const distinctAddresses = new Set([currentAddress(), ...recentAddresses]);
  recentAddresses = [...distinctAddresses].slice(0, MAX_RECENT_ADDRESSES);
  snapshot = { ...data.snapshot, addresses: recentAddresses };
  writeToTab(SNAPSHOT_KEY, snapshot);
  previousSession = null;
  writeToTab(PREVIOUS_SESSION_KEY, null);
}

/** Return whether this page load leads back to the place that the stored snapshot describes. */
function hasReturnedToSnapshot() {
  const navigationType = performance.getEntriesByType("navigation")[0]?.type;
  const addresses = snapshot?.addresses ?? [];
  // A page goes on working while its reload is fetched, so the reloaded address can be a few edits old.
  if (navigationType === "reload") return addresses.includes(currentAddress());
  return addresses[0] === currentAddress();
}

function onKeyDown(event) {
  if (component) handleClickerKey(event, component.data, (by) => send("advance", { by }));
}

holdMessagesUntilHello();
trackStateForStyles();
ignoreDoubleClicks();
followHistory((path, query) => send("navigate", { path, query, previous_page: component?.data.page }));
addEventListener("keydown", onKeyDown, { capture: true });
setUpNotesWindow(onKeyDown);

// Each run of the page takes in what other tabs have saved. Tabs on another port or in another browser cannot
// announce a save, so the page also runs whenever the user comes back to it.
onSaveInOtherTab(requestRerun);
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) requestRerun();
});

// Streamlit reconnects to a restarted server without running the page, so the next click would only wake it.
onConnectionChange(() => {
  if (isConnected()) requestRerun();
});

// The session is stored only as the page is left. A duplicated tab copies sessionStorage, and must not take over.
addEventListener("pagehide", () => {
  if (component) writeToTab(PREVIOUS_SESSION_KEY, sessionToHandOver());
});
addEventListener("pageshow", (event) => {
  const isFromBackForwardCache = event.persisted;
  if (isFromBackForwardCache) location.reload();
});
