// What a tab notes about its own place, in sessionStorage. The user's work is in the library on the server.
const PREFIX = "gcn-explorer:";

/** Storage can be switched off, and then throws. */
export function safely(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

export const noted = (name) => safely(() => JSON.parse(sessionStorage.getItem(PREFIX + name)));
export const note = (name, value) => safely(() => sessionStorage.setItem(PREFIX + name, JSON.stringify(value)));
