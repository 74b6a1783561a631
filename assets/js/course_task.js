// A step's question in an exported course: the prompt, the answer form, the verdict and the worked solution.
// An exported course includes this file. See player.js for the rules that follow from that.
import { equationsElement } from "./course_figures.js";
import { describeAskedSwitches } from "./course_switches.js";
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";
import { joinSentences } from "./sentences.js";

/** Return an element with a scene's Markdown, which Python has turned into safe HTML. */
export function proseElement(html) {
  return element("div", { innerHTML: html ?? "" });
}

export class CourseTask {
  /**
   * `act` runs a function that changes the step, and then shows the result.
   * `drafts` has `get()` and `set(text)` for what has been typed in the current step.
   */
  constructor(act, drafts) {
    this.act = act;
    this.drafts = drafts;
    this.questionBox = element("div", { className: "gcn-task" });
    this.verdictBox = element("div", { className: "gcn-verdict", tabIndex: -1 });
    this.verdictBox.setAttribute("role", "status");
    this.afterwards = element("div", { className: "gcn-afterwards" });
    this.element = element("div", {}, this.questionBox, this.verdictBox, this.afterwards);
    this.drawnKey = null;
    this.nodeButtons = new Map();
  }

  /** The form is kept for as long as the question stays the same, so that it keeps its text and the focus. */
  show(step, scope) {
    const { question } = step;
    const key = JSON.stringify([scope, step.isOpen, step.asked]);
    if (key !== this.drawnKey) {
      this.drawnKey = key;
      this.nodeButtons.clear();
      this.questionBox.replaceChildren(...this.buildQuestion(step, question));
      this.afterwards.replaceChildren(...(step.isOpen ? [] : buildAfterwards(step, question)));
    }
    for (const [name, nodeButton] of this.nodeButtons) {
      nodeButton.setAttribute("aria-pressed", step.picked.includes(name));
    }
    this.showVerdict(step, question);
  }

  buildQuestion(step, question) {
    const parts = [];
    if (step.content.question) parts.push(proseElement(step.content.question));
    if (question && Object.keys(step.asked).length) {
      parts.push(element("p", { className: "gcn-changed" }, joinSentences(...describeAskedSwitches(step))));
    }
    if (question?.problem) {
      parts.push(element("p", { className: "gcn-changed" }, question.problem));
    } else if (question) {
      parts.push(element("p", { className: "gcn-prompt" }, question.prompt));
      parts.push(equationsElement(step.pool.getAll(question.given)));
      if (step.isOpen) parts.push(this.buildForm(step, question));
    }
    if (step.isOpen && question?.kind !== "prediction") {
      const reveal = button(_("Show the answer"), () => this.act(() => step.reveal()));
      reveal.className = question?.kind ? "gcn-link" : "gcn-main";
      parts.push(reveal);
    }
    return parts;
  }

  buildForm(step, { kind, options }) {
    if (kind === "prediction") {
      const choose = ([reply, label]) => button(label, () => this.act(() => step.reply(reply)));
      return element("div", { className: "gcn-options" }, ...options.map(choose));
    }
    if (kind === "edit") return this.buildNodeButtons(step, options);
    const field = kind === "nodes" ? this.buildNodeButtons(step, options) : this.buildField(kind, options.length);
    const check = element("button", { className: "gcn-main" }, _("Check"));
    const form = element("form", { className: `gcn-form-${kind}` }, field, check);
    form.onsubmit = (event) => {
      event.preventDefault();
      const reply = kind === "nodes" ? step.picked : field.value.trim();
      if (reply) this.act(() => step.reply(reply));
    };
    return form;
  }

  buildField(kind, rowCount) {
    const placeholders = {
      matrix: _("One row on each line, such as:  1/3  0  1/sqrt(8)"),
      node: _("or type its name"),
      number: _("such as 2, 1/3 or 1/sqrt(8)"),
    };
    const field = kind === "matrix" ? element("textarea", { rows: Math.max(rowCount, 2) }) : element("input");
    Object.assign(field, { placeholder: placeholders[kind], value: this.drafts.get(), spellcheck: false });
    for (const helper of ["autocomplete", "autocorrect", "autocapitalize"]) field.setAttribute(helper, "off");
    field.setAttribute("aria-label", _("Your answer"));
    field.oninput = () => this.drafts.set(field.value);
    return field;
  }

  /** These do what a click on the node does, for a keyboard and for nodes that are hard to hit. */
  buildNodeButtons(step, options) {
    for (const [name, label] of options) {
      this.nodeButtons.set(name, button(label, () => this.act(() => step.pickNode(name))));
    }
    const group = element("div", { className: "gcn-nodes" }, ...this.nodeButtons.values());
    group.setAttribute("role", "group");
    group.setAttribute("aria-label", _("Choose the nodes"));
    return group;
  }

  showVerdict(step, question) {
    const { style, text } = describeVerdict(step, question);
    this.verdictBox.dataset.style = style;
    this.verdictBox.replaceChildren(...(text ? [element("span", {}, text)] : []));
    if (step.isOpen && question?.kind === "edit" && step.verdict) {
      this.verdictBox.append(button(_("Undo"), () => this.act(() => step.undoEdit())));
    }
  }
}

/** Once the step is answered, other switches show the answer to their own question, which nobody has replied to. */
function describeVerdict(step, question) {
  const { verdict } = step;
  if (!verdict) return { style: "shown", text: step.isOpen ? "" : question?.key?.explanation };
  if (verdict.isRight) return { style: "right", text: joinSentences(_("Right."), verdict.feedback) };
  if (step.isOpen) return { style: "wrong", text: joinSentences(_("Not yet."), verdict.feedback) };
  const opening = verdict.isUnasked ? "" : _("The result is different.");
  return { style: "shown", text: joinSentences(opening, verdict.feedback) };
}

function buildAfterwards(step, question) {
  const parts = [];
  if (question?.solution?.length) {
    const solution = element("details", {}, element("summary", {}, _("Worked solution")));
    for (const { text, equations } of question.solution) {
      solution.append(element("p", {}, text), equationsElement(step.pool.getAll(equations)));
    }
    parts.push(solution);
  }
  // The lecturer's words are about the step's own settings, and need not hold for others.
  if (step.content.afterword && !Object.keys(step.asked).length) parts.push(proseElement(step.content.afterword));
  return parts;
}
