// What the browser keeps: the library in IndexedDB, and each tab's notes. Python decides what is written; the
// rules are in gcn_core/state/library.py.
const NAME = "gcn-explorer";
const tabs = new BroadcastChannel(NAME);
/** The versions that this session knows, and the changes that have been made for it. */
let [told, applied] = [new Set(), new Set()];
let report = () => {};
/** One thing at a time, so that reports arrive in the order of what they describe. */
let queue = Promise.resolve();
const inTurn = (work) => (queue = queue.then(work));

let database = null;

async function transact(mode, work) {
  database ??= await new Promise((resolve, onerror) => {
    const request = Object.assign(indexedDB.open(NAME, 1), { onerror, onsuccess: () => resolve(request.result) });
    request.onupgradeneeded = () => request.result.createObjectStore("records", { keyPath: "version" });
  });
  database.onclose = () => (database = null);
  const transaction = database.transaction("records", mode);
  const ended = new Promise((oncomplete, onabort) => Object.assign(transaction, { oncomplete, onabort }));
  work(transaction.objectStore("records"));
  await ended;
}

/** Every version in the store, and the records that are new to the session. A shut store is an empty one. */
async function survey(done = [], failed = []) {
  const found = { versions: [], records: [], done, failed };
  await transact("readonly", (store) => {
    store.getAllKeys().onsuccess = ({ target }) => {
      found.versions = target.result;
      for (const version of found.versions.filter((each) => !told.has(each))) {
        store.get(version).onsuccess = (event) => found.records.push(event.target.result);
      }
    };
  }).then(
    () => (told = new Set(found.versions)),
    () => Object.assign(found, { versions: [...told], records: [] }),
  );
  return found;
}

/** Start with a new session: `first` gets all that is kept, and `later` each change. */
export function begin(first, later) {
  report = () => {};
  inTurn(async () => {
    [told, report] = [new Set(), later];
    const slot = (name) => safely(() => localStorage.getItem(`${NAME}:${name}`));
    first({ ...(await survey()), slots: { drawing: slot("drawing"), deck: slot("deck") } });
  });
  applied = new Set();
}

export function apply(changes) {
  const fresh = changes.filter(({ ticket }) => !applied.has(ticket) && applied.add(ticket));
  if (!fresh.length) return;
  inTurn(async () => {
    const [done, failed] = [[], []];
    for (const { ticket, put, replaces } of fresh) {
      await transact("readwrite", (store) => {
        if (put) store.put(put);
        replaces.filter((version) => version !== ticket).forEach((version) => store.delete(version));
      }).then(
        () => told.add(ticket) && done.push(ticket),
        () => failed.push(ticket),
      );
    }
    tabs.postMessage("changed");
    report(await survey(done, failed));
  });
}

tabs.onmessage = () => inTurn(async () => report(await survey()));

/** Storage can be switched off, and then throws. */
function safely(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

export const noted = (name) => safely(() => JSON.parse(sessionStorage.getItem(`${NAME}:${name}`)));
export const note = (name, value) => safely(() => sessionStorage.setItem(`${NAME}:${name}`, JSON.stringify(value)));
