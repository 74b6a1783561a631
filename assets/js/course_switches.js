// The row of switches above a step's figures in an exported course.
// An exported course includes this file. See player.js for the rules that follow from that.
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";

export class CourseSwitches {
  /** `onChange` is called after the student has moved a switch. */
  constructor(onChange) {
    this.onChange = onChange;
    this.element = element("div", { className: "gcn-switches" });
    /** The switches that are drawn, and for each control the function that brings it up to date. */
    this.drawn = null;
    this.updaters = [];
  }

  /** Controls are kept while their step and stage last, so that one which is in use keeps the focus. */
  show(step) {
    if (step.switches !== this.drawn) {
      this.drawn = step.switches;
      this.updaters = [];
      const usable = step.switches.filter((control) => step.isUseful(control));
      const controls = usable.map((control) => this.buildControl(step, control));
      if (step.switches.length) controls.push(this.buildReset(step));
      this.element.replaceChildren(...controls);
    }
    for (const update of this.updaters) update();
  }

  buildControl(step, control) {
    const current = () => step.moved[control.setting] ?? control.own;
    const move = (value) => {
      step.moveSwitch(control, value);
      this.onChange();
    };
    if (control.kind === "choice") return this.buildChoice(control, current, move);
    if (control.kind === "toggle") return this.buildToggle(control, current, move);
    return this.buildSlider(control, current, move);
  }

  buildChoice({ label, values, descriptions }, current, move) {
    const buttons = values.map((value, index) => button(value, () => move(value), descriptions[index]));
    this.updaters.push(() => {
      buttons.forEach((option, index) => option.setAttribute("aria-pressed", values[index] === current()));
    });
    const group = element("div", { className: "gcn-segments" }, element("span", {}, label), ...buttons);
    group.setAttribute("role", "group");
    group.setAttribute("aria-label", label);
    return group;
  }

  buildToggle({ label }, current, move) {
    const box = element("input", { type: "checkbox", onchange: () => move(box.checked) });
    this.updaters.push(() => (box.checked = current()));
    return element("label", {}, box, label);
  }

  buildSlider({ label, values }, current, move) {
    const slider = element("input", { type: "range", min: 0, max: values.length - 1 });
    slider.oninput = () => move(values[slider.value]);
    const shownValue = element("b");
    this.updaters.push(() => {
      slider.value = values.indexOf(current());
      slider.setAttribute("aria-valuetext", current());
      shownValue.textContent = current();
    });
    return element("label", {}, label, slider, shownValue);
  }

  buildReset(step) {
    const reset = button(_("Back to the step's settings"), () => {
      step.resetSwitches();
      this.onChange();
    });
    this.updaters.push(() => (reset.hidden = !Object.keys(step.moved).length));
    return reset;
  }
}

/** Return sentences that say what a question is asked of, for a student who has moved its switches. */
export function describeAskedSwitches(step) {
  const [norm, loops] = step.content.askedSwitches;
  const value = step.moved[norm.setting] ?? norm.own;
  const hasLoops = step.moved[loops.setting] ?? loops.own;
  const setting = hasLoops
    ? _("The question now uses “{norm}” with self-loops. The text is about the step's own settings.", { norm: value })
    : _("The question now uses “{norm}” without self-loops. The text is about the step's own settings.", { norm: value });
  return [setting, norm.descriptions[norm.values.indexOf(value)]];
}
