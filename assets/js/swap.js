// Shows the view for another normalisation, or with the self-loops switched, without waiting for Python.
// Those views are fetched ahead from gcn_ui/neighbours.py. The page then runs as usual, and sends the same view.
//
// The switches on screen decide what is shown. So a late reply to an earlier click cannot bring an old view back.
import { hasUnansweredMessage } from "./bridge.js";
import { settingsKey } from "./neighbours.js";
import { chosenIndex, findControl, onChoiceChange, onRunEnd } from "./streamlit.js";

/** Fetching begins once the view has stood for this long, so a user who is busy with other controls causes none. */
const IDLE_MS = 400;
/** Each time that the server is busy, the wait grows by this factor. */
const RETRY_FACTOR = 3;
const STATUS_OK = 200;
const STATUS_SERVER_BUSY = 202;
/** The use of one of these may change the view. */
const CONTROLS = "a, button, input, label, select, textarea, [role=option], [role=slider]";

/** Chooses between the view that Python sent last and those that were fetched ahead. */
export class ViewSwapper {
  /** `show` draws a view. */
  constructor(show) {
    this.show = show;
    /** The latest view from Python. Its `offer` names its neighbours, if it has any. */
    this.confirmed = null;
    /** The offer's views that have arrived, by the position of the switches. */
    this.views = new Map();
    this.shown = null;
    this.fetching = null;
    /** True from the use of any other control until the page has run, since the views may then be out of date. */
    this.hasOtherInput = false;

    onChoiceChange(() => this.followSwitches());
    onRunEnd(() => {
      this.hasOtherInput = false;
    });
    for (const type of ["pointerdown", "pointerup", "keydown", "change"]) {
      addEventListener(type, (event) => this.noteInput(event), { capture: true });
    }
  }

  get offer() {
    return this.confirmed?.offer;
  }

  /** Take a view from Python. */
  confirm(view) {
    if (!view.offer || view.offer.secret !== this.offer?.secret) {
      this.views = new Map();
      this.shown = view;
    }
    this.confirmed = view;
    this.fetching?.abort();
    if (this.offer) {
      this.views.set(settingsKey(this.offer.position), view);
      this.shown = this.viewForSwitches();
      this.fetchWhenIdle();
    }
    this.show(this.shown);
  }

  followSwitches() {
    if (!this.offer) return;
    const view = this.viewForSwitches();
    if (view === this.shown) return;
    this.shown = view;
    this.show(view);
  }

  /** Return the view that the switches on screen call for, or the one on show if that is not at hand. */
  viewForSwitches() {
    const position = { ...this.offer.position };
    for (const { setting, key, values } of this.offer.switches) {
      const control = findControl(key);
      if (control) position[setting] = values[chosenIndex(control)] ?? position[setting];
    }
    const view = this.views.get(settingsKey(position));
    if (view === this.confirmed) return view;
    const mayBeOutOfDate = this.hasOtherInput || hasUnansweredMessage();
    return view && !mayBeOutOfDate ? view : this.shown;
  }

  noteInput({ target, key }) {
    const isOnSwitch = this.offer?.switches.some((entry) => findControl(entry.key)?.contains(target));
    if (!isOnSwitch && key !== "Tab" && target.closest?.(CONTROLS)) this.hasOtherInput = true;
  }

  fetchWhenIdle() {
    this.fetching = new AbortController();
    this.fetchAfter(IDLE_MS, this.fetching.signal);
  }

  fetchAfter(delay, signal) {
    // If a request fails, the switches only have to wait for Python.
    setTimeout(() => this.fetchMissing(delay, signal).catch(() => {}), delay);
  }

  async fetchMissing(lastDelay, signal) {
    const { confirmed, offer, views } = this;
    for (const position of offer?.other_positions ?? []) {
      if (views.has(settingsKey(position))) continue;
      const url = new URL(`../neighbour/${offer.secret}?${new URLSearchParams(position)}`, import.meta.url);
      const response = await fetch(url, { signal, priority: "low" });
      if (response.status === STATUS_SERVER_BUSY) this.fetchAfter(RETRY_FACTOR * lastDelay, signal);
      if (response.status !== STATUS_OK) return;
      const presentation = await response.json();
      views.set(settingsKey(position), presentation && { ...confirmed, ...presentation });
    }
  }
}
