// The library's transfers over HTTP: backups, and the import of what earlier versions kept in this browser.
// The server's end is gcn_ui/library_routes.py. Nothing here changes the browser's own copy.
import { _ } from "./i18n.js";
import { showNotice } from "./notices.js";
import { tryStorage } from "./storage.js";

/** Earlier versions kept records in IndexedDB, and one drawing and one deck in "slots" in localStorage. */
const OLD_STORAGE_NAME = "gcn-explorer";
const OLD_OBJECT_STORE = "records";
const OLD_SLOTS = ["drawing", "deck"];
const MAX_BATCH_BYTES = 4 * 2 ** 20;
const MAX_BATCH_RECORDS = 500;
const MAX_KEYS_PER_REQUEST = 10_000;

const otherTabs = new BroadcastChannel("gcn-explorer-library");

/** Tell this browser's other tabs that the library has changed. */
export function announceSave() {
  otherTabs.postMessage("saved");
}

/** Register the function to call when another tab of this browser has changed the library. */
export function onSaveInOtherTab(callback) {
  otherTabs.onmessage = () => callback();
}

/** Return the URL of one of the library's routes. */
export function libraryUrl(path) {
  return new URL(`../library/${path}`, import.meta.url);
}

/** Post to one of the library's routes. Return the answer, or throw an error whose message is for the user. */
export async function postToLibrary(path, body) {
  const headers = { "X-GCN-Language": document.documentElement.lang };
  const response = await fetch(libraryUrl(path), { method: "POST", body, headers }).catch(() => null);
  if (!response) throw new Error(_("The connection to the server was lost."));
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw new Error(answer.error ?? _("The server refused it, with status {status}.", { status: response.status }));
}

/** Send the server whatever it does not have yet from this browser's old storage. This never throws. */
export async function importOldLibrary() {
  const database = await openOldDatabase();
  try {
    const readers = await listOldEntries(database);
    const keys = await findMissingKeys([...readers.keys()]);
    let done = 0;
    for await (const batch of readBatches(readers, keys)) {
      const counts = { done, all: keys.length };
      showNotice(_("Copying your work from this browser to your library: {done} of {all}.", counts), { seconds: 60 });
      await sendBatch(batch);
      done += batch.length;
    }
    if (done > 0) {
      showNotice(_("The work that this browser kept is now in your library."));
      announceSave();
    }
  } catch (error) {
    const message = _(
      "Some of your work is still in this browser alone. The next visit tries again to copy it. {cause}",
      { cause: error.message },
    );
    showNotice(message, { persistent: true });
  } finally {
    database?.close();
  }
}

/** Return a promise of an IndexedDB request's result. */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Return the old database, or null if this browser has none. */
async function openOldDatabase() {
  const request = tryStorage(() => indexedDB.open(OLD_STORAGE_NAME));
  if (!request) return null;
  // Opening a database that does not exist would create it, unless the upgrade is aborted.
  request.onupgradeneeded = () => request.transaction.abort();
  request.addEventListener("error", (event) => event.preventDefault());
  return resultOf(request).catch(() => null);
}

/** Return a map from each key in the old storage to a function that reads that entry. The slots come last. */
async function listOldEntries(database) {
  const readers = new Map();
  if (database?.objectStoreNames.contains(OLD_OBJECT_STORE)) {
    for (const key of await resultOf(openRecords(database).getAllKeys())) {
      readers.set(String(key), () => readRecord(database, key));
    }
  }
  for (const slot of OLD_SLOTS) {
    const text = tryStorage(() => localStorage.getItem(`${OLD_STORAGE_NAME}:${slot}`));
    if (!text) continue;
    const key = `${location.origin} ${slot} ${text.length}`;
    readers.set(key, async () => ({ header: { slot }, text }));
  }
  return readers;
}

function openRecords(database) {
  return database.transaction(OLD_OBJECT_STORE).objectStore(OLD_OBJECT_STORE);
}

async function readRecord(database, key) {
  const stored = await resultOf(openRecords(database).get(key));
  const { content, ...record } = stored ?? {};
  return { header: { record }, text: content ?? "" };
}

/** Ask the server which of these keys it has not imported yet. */
async function findMissingKeys(keys) {
  const missing = [];
  for (let start = 0; start < keys.length; start += MAX_KEYS_PER_REQUEST) {
    const someKeys = keys.slice(start, start + MAX_KEYS_PER_REQUEST);
    const answer = await postToLibrary("missing", JSON.stringify(someKeys));
    missing.push(...answer.keys);
  }
  return missing;
}

/**
 * Read the entries with these keys, and yield them in batches.
 * A slot starts a new batch, because the server must have all records before it can tell if the slot is new.
 */
async function* readBatches(readers, keys) {
  let batch = [];
  let bytes = 0;
  for (const key of keys) {
    const read = readers.get(key);
    const { header, text } = await read();
    const content = new Blob([text]);
    const isFull = bytes + content.size > MAX_BATCH_BYTES || batch.length === MAX_BATCH_RECORDS;
    if (batch.length && (isFull || header.slot)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push({ header: { key, ...header }, content });
    bytes += content.size;
  }
  if (batch.length) yield batch;
}

async function sendBatch(batch) {
  const headers = batch.map((entry) => entry.header);
  const form = new FormData();
  form.append("part", new Blob([JSON.stringify(headers)]));
  for (const { content } of batch) form.append("part", content);
  const { problems } = await postToLibrary("import", form);
  for (const problem of problems) showNotice(problem, { persistent: true });
}
