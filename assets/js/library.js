// The library's transfers over HTTP: the import of what released versions kept in this browser, and
// backups. The other end is gcn_ui/library_routes.py. Nothing here changes the browser's own copy.
import { notify } from "./notices.js";
import { safely } from "./storage.js";
import { _ } from "./i18n.js";

const OLD_NAME = "gcn-explorer";
const BATCH_BYTES = 4 * 2 ** 20;
const BATCH_RECORDS = 500;
const KEYS_AT_ONCE = 10_000;

/** A tab posts here after it has saved, and the browser's other tabs then ask the server what is new. */
export const otherTabs = new BroadcastChannel("gcn-explorer-library");

export const libraryAddress = (path) => new URL(`../library/${path}`, import.meta.url);

/** Returns the server's answer, or throws an error whose message is for the user. */
export async function post(path, body) {
  const headers = { "X-GCN-Language": document.documentElement.lang };
  const response = await fetch(libraryAddress(path), { method: "POST", body, headers }).catch(() => null);
  if (!response) throw new Error(_("The connection to the server was lost."));
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw new Error(answer.error ?? _("The server refused it, with status {status}.", { status: response.status }));
}

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Null if this browser has none. Asking does not make one. */
async function openOldDatabase() {
  const request = safely(() => indexedDB.open(OLD_NAME));
  if (!request) return null;
  request.onupgradeneeded = () => request.transaction.abort();
  request.addEventListener("error", (event) => event.preventDefault());
  return resultOf(request).catch(() => null);
}

/** Each key of the old storage, with a function that reads its header and its content. The slots come last. */
async function oldEntries(database) {
  const entries = new Map();
  const store = () => database.transaction("records").objectStore("records");
  const hasRecords = database?.objectStoreNames.contains("records");
  for (const key of hasRecords ? await resultOf(store().getAllKeys()) : []) {
    entries.set(String(key), async () => {
      const { content, ...record } = (await resultOf(store().get(key))) ?? {};
      return [{ record }, content ?? ""];
    });
  }
  for (const slot of ["drawing", "deck"]) {
    const text = safely(() => localStorage.getItem(`${OLD_NAME}:${slot}`));
    if (text) entries.set(`${location.origin} ${slot} ${text.length}`, async () => [{ slot }, text]);
  }
  return entries;
}

async function missingKeys(keys) {
  const missing = [];
  for (let start = 0; start < keys.length; start += KEYS_AT_ONCE) {
    const answer = await post("missing", JSON.stringify(keys.slice(start, start + KEYS_AT_ONCE)));
    missing.push(...answer.keys);
  }
  return missing;
}

/** A slot starts a batch, because the server must have all records before it can tell if the slot is new. */
async function* batches(entries, keys) {
  let batch = [];
  let bytes = 0;
  for (const key of keys) {
    const [header, text] = await entries.get(key)();
    const content = new Blob([text]);
    const isFull = bytes + content.size > BATCH_BYTES || batch.length === BATCH_RECORDS;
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
  const form = new FormData();
  form.append("part", new Blob([JSON.stringify(batch.map((each) => each.header))]));
  for (const { content } of batch) form.append("part", content);
  const { problems } = await post("import", form);
  for (const problem of problems) notify(problem, true);
}

/** Sends whatever the server has not yet had from this browser. It never throws. */
export async function importOldLibrary() {
  const database = await openOldDatabase();
  try {
    const entries = await oldEntries(database);
    const keys = await missingKeys([...entries.keys()]);
    let done = 0;
    for await (const batch of batches(entries, keys)) {
      notify(_("Copying your work from this browser to your library: {done} of {all}.", { done, all: keys.length }), false, 60);
      await sendBatch(batch);
      done += batch.length;
    }
    if (done) {
      notify(_("The work that this browser kept is now in your library."));
      otherTabs.postMessage("saved");
    }
  } catch (error) {
    const message = _("Some of your work is still in this browser alone. The next visit tries again to copy it. {cause}", {
      cause: error.message,
    });
    notify(message, true);
  } finally {
    database?.close();
  }
}
