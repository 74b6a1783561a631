// Keeps the user's drawing and deck in the browser, and hands them to a server that does not know them.
import { arrival, send } from "./bridge.js";
import { notify } from "./deliveries.js";

const KEYS = ["drawing", "deck"];
const written = {};
let known = null;

export default function ({ data }) {
  try {
    if (data.token !== known) {
      const [drawing, deck] = KEYS.map((key) => (written[key] = localStorage.getItem(`gcn-explorer:${key}`)));
      const reconnected = known !== null;
      known = data.token;
      if (drawing || deck || reconnected) {
        // After the bridge has heard of the new server too.
        setTimeout(() => send("hello", { drawing, deck, reconnected, query: arrival }));
      }
    }
    for (const key of KEYS.filter((each) => data[each] && data[each] !== written[each])) {
      written[key] = data[key];
      localStorage.setItem(`gcn-explorer:${key}`, data[key]);
    }
  } catch {
    notify("This browser cannot keep your graph and deck. Save them as files before you close it.", true);
  }
}
