// The one channel to Python, the address bar, and the keys of a talk. The other end is gcn_ui/bridge.py.
import { isTyping } from "./dom.js";
import { receive } from "./deliveries.js";

let component = null;
let outbox = [];
let count = 0;
const received = new Set();
let connect;
const connected = new Promise((resolve) => (connect = resolve));

/** The address that the page had before this server's first word. */
export let arrival = location.search;

/** Returns the message's number, which Python gives back as `heard`. */
export function send(kind, content = {}) {
  const number = ++count;
  connected.then(() => {
    const { token, turns, items } = component.data;
    outbox.push({ kind, number, token, turns, received: Object.keys(items), ...content });
    component.setStateValue("outbox", [...outbox]);
  });
  return number;
}

export default function (latest) {
  const { token, heard, turns, query, items } = latest.data;
  if (component && component.data.token !== token) {
    [outbox, arrival] = [[], component.data.query];
  }
  let mustAnswer = turns !== (component?.data.turns ?? 0);
  component = latest;
  count = Math.max(count, heard);
  // The outbox goes to the server with every rerun, so a large message must not stay in it.
  mustAnswer ||= outbox.some((message) => message.kind === "hello" && message.number <= heard);
  outbox = outbox.filter((message) => message.number > heard);
  for (const [id, item] of Object.entries(items)) {
    if (received.has(id)) continue;
    received.add(id);
    receive(item);
    mustAnswer = true;
  }
  history.replaceState(history.state, "", location.pathname + (query && `?${query}`));
  connect();
  if (mustAnswer) send("received");
}

// Streamlit reconnects to a restarted server in silence, and the next click would be spent on waking it.
new MutationObserver(([{ target }]) => target.dataset.testConnectionState === "CONNECTED" && send("received")).observe(
  document.querySelector(".stApp"),
  { attributeFilter: ["data-test-connection-state"] },
);

const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

// A clicker's keys always work. Arrows are left to a field or a slider that has the focus.
addEventListener(
  "keydown",
  (event) => {
    if (!document.querySelector(".st-key-talk") || !(event.key in STEPS)) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const needsArrows = isTyping(event) || event.target.closest?.(".stSlider, .stDataFrame");
    if (event.key.startsWith("Arrow") && needsArrows) return;
    event.preventDefault();
    event.stopPropagation();
    send("advance", { by: STEPS[event.key] });
  },
  true,
);
