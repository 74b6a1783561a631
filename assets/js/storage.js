// What a tab remembers about its own place, in sessionStorage. The user's work is in the library on the server.

const KEY_PREFIX = "gcn-explorer:";

/** Return the function's result, or null if it throws, as all storage does when it is switched off. */
export function tryStorage(access) {
  try {
    return access();
  } catch {
    return null;
  }
}

/** Return the value that this tab has stored under a key, or null. */
export function readFromTab(key) {
  return tryStorage(() => JSON.parse(sessionStorage.getItem(KEY_PREFIX + key)));
}

/** Store a value for this tab, as JSON. */
export function writeToTab(key, value) {
  tryStorage(() => sessionStorage.setItem(KEY_PREFIX + key, JSON.stringify(value)));
}
