// The address bar and the browser's history. Each page has one entry there, and so has each scene of a talk.
// Back and Forward therefore move through a talk, and Back from the scene that it began with leaves it.

/** These parameters of an address name a talk and its scene. */
const SCENE_PARAMETERS = ["present", "entry", "scene"];
const addEntry = history.pushState.bind(history);

/**
 * The scene that the current entry stands for, which is an empty string outside a talk.
 * It is null while the entry has yet to be given its address, and can still stand for anything.
 */
let sceneOfEntry = null;
/** The number of the message that told Python of a Back or Forward, or 0 once Python has followed it. */
let pendingMessageNumber = 0;
/** True from a Back or Forward that involves a talk until the user does something else. */
let isFollowingHistory = false;

/** Return the path and query that the address bar shows. */
export function currentAddress() {
  return location.pathname + location.search;
}

/**
 * Put a page's query into the address bar, as a new entry if it names another scene.
 * `acknowledged` is the number of the last message that Python has acted on.
 */
export function showQuery(page, query, acknowledged) {
  if (acknowledged < pendingMessageNumber) return; // The query is from before the Back or Forward.
  const path = isInTalk() ? pathOf(page) : location.pathname;
  pendingMessageNumber = 0;
  const address = path + (query ? `?${query}` : "");
  const scene = sceneNamedBy(query);
  if (sceneOfEntry === null || sceneOfEntry === scene) history.replaceState(history.state, "", address);
  else addEntry({}, "", address);
  sceneOfEntry = scene;
}

/**
 * Report each Back or Forward that leads into, through or out of a talk. Streamlit itself only changes the page.
 * `navigate` takes a page's path and a query, asks Python to go there, and returns the number of that message.
 */
export function followHistory(navigate) {
  function onHistoryMove() {
    const query = location.search.slice(1);
    isFollowingHistory = isInTalk() || sceneNamedBy(query) !== "";
    if (!isFollowingHistory) return;
    sceneOfEntry = null;
    pendingMessageNumber = navigate(location.pathname.split("/").pop(), query);
  }
  addEventListener("popstate", onHistoryMove);
  for (const type of ["click", "keydown"]) {
    addEventListener(type, () => (isFollowingHistory = false), { capture: true });
  }
  history.pushState = addEntryForStreamlit;
}

/**
 * When Python opens another page, Streamlit adds an entry that clears the query, and then one for the page.
 * Back must not stop at the first of these, nor at an address that only redirected to this page.
 * In and just after a talk, a late request can make Streamlit name the page before, which is ignored.
 */
function addEntryForStreamlit(state, title, address) {
  const isSamePage = new URL(address, location.href).pathname === location.pathname;
  if (isSamePage || isInTalk() || isFollowingHistory) return;
  if (sceneOfEntry === null) history.replaceState(state, title, address);
  else addEntry(state, title, address);
  sceneOfEntry = null;
}

/** Return whether the current entry is a talk's, or a Back or Forward that involves one is under way. */
function isInTalk() {
  return Boolean(sceneOfEntry || pendingMessageNumber);
}

function pathOf(page) {
  return location.pathname.replace(/[^/]*$/, page === "home" ? "" : page);
}

function sceneNamedBy(query) {
  const parameters = new URLSearchParams(query);
  if (!parameters.has("present")) return "";
  return SCENE_PARAMETERS.map((name) => parameters.get(name)).join(" ");
}
