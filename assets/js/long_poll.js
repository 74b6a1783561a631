// While work is under way, asks the server what is new. The other end is gcn_ui/long_poll.py.
import { send } from "./bridge.js";

/** The view puts here what takes more of it. */
export const audience = { hear: () => {} };
let asking = null;

async function listen(secret, { signal }) {
  const address = new URL(`../poll/${secret}`, import.meta.url);
  while (!signal.aborted) {
    try {
      const response = await fetch(address, { signal });
      if (response.status === 204) return;
      const news = await response.json();
      if (news.rerun) return send("received");
      if (news.notes) audience.hear(secret, news);
    } catch {
      await new Promise((resolve) => setTimeout(resolve, 2000)); // the server is away, and may come back
    }
  }
}

export default function ({ data: { secret } }) {
  if (secret === asking?.secret) return;
  asking?.abort();
  listen(secret, (asking = Object.assign(new AbortController(), { secret })));
}
