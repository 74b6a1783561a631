// Waits for updates from the server while background work is under way. The server's end is gcn_ui/long_poll.py.
import { requestRerun } from "./bridge.js";

const RETRY_DELAY_MS = 2000;
/** The server answers with this status once the page has run again, and so has a new secret. */
const STATUS_OUT_OF_DATE = 204;

let handleViewUpdate = () => {};
let activeSecret = null;
let activeController = null;

/** Register the function that takes updates for the view. It gets the poll's secret and the update. */
export function onViewUpdate(handler) {
  handleViewUpdate = handler;
}

/** Start polling with the secret of the page's latest run, and stop any earlier poll. */
export default function update({ data: { secret } }) {
  if (secret === activeSecret) return;
  activeController?.abort();
  activeSecret = secret;
  activeController = new AbortController();
  poll(secret, activeController.signal);
}

async function poll(secret, signal) {
  const url = new URL(`../poll/${secret}`, import.meta.url);
  while (!signal.aborted) {
    try {
      const response = await fetch(url, { signal });
      if (response.status === STATUS_OUT_OF_DATE) return;
      const answer = await response.json();
      if (answer.rerun) {
        requestRerun();
        return;
      }
      if (answer.notes) handleViewUpdate(secret, answer);
    } catch {
      // The server cannot be reached, but it may come back.
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY_MS));
    }
  }
}
