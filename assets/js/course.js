// Runs a course that is exported as one file: see gcn_core/export/course. This is its page, with the navigation.
// An exported course includes this file. See player.js for the rules that follow from that.
import { CourseFigures } from "./course_figures.js";
import { CourseProgress } from "./course_progress.js";
import { CourseStep } from "./course_step.js";
import { CourseSwitches } from "./course_switches.js";
import { CourseTask, proseElement } from "./course_task.js";
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";
import { providePlotly, unpackText } from "./notebook_plotly.js";

/** A figure of more than this width has no room beside the text on a tablet. */
const WIDE_FIGURE = 720;

/** `outline` has the course's `id`, its `frameSettings`, and each step's `id`, `title` and `hasTask`. */
export async function startCourse(outline) {
  const fallback = document.getElementById("fallback");
  if (!window.DecompressionStream) {
    fallback.textContent = _("This browser is too old for the course. Please update it, or use another.");
    return;
  }
  fallback.remove();
  providePlotly(document.getElementById("plotly").textContent);
  // Plotly measures its labels only once, so the font must be there first.
  await document.fonts.load(`1em ${getComputedStyle(document.body).fontFamily}`).catch(() => {});
  new CoursePage(outline).start();
}

class CoursePage {
  constructor(outline) {
    this.outline = outline;
    this.progress = new CourseProgress(outline.id, () => this.showProgress());
    /** The promise of each step that has been unpacked, by its index. */
    this.loadedSteps = new Map();
    this.index = 0;
    this.step = null;
    /** Goes up when the student starts over, so that no figure or form keeps an earlier state. */
    this.round = 0;
    this.clearedProgress = null;
    this.showCount = 0;

    this.figures = new CourseFigures((changes, isCell) => this.onFigureClick(changes, isCell));
    this.switches = new CourseSwitches(() => this.show());
    this.task = new CourseTask((change) => this.act(change), {
      get: () => this.progress.draft(this.stepId),
      set: (text) => this.progress.keepDraft(this.stepId, text),
    });
    this.buildHeader();
    this.buildBody();
  }

  get stepId() {
    return this.outline.steps[this.index].id;
  }

  buildHeader() {
    this.title = element("h1");
    this.menu = element("select", { onchange: () => this.goTo(this.menu.selectedIndex) });
    this.menu.setAttribute("aria-label", _("Steps of the course"));
    this.menu.append(...this.outline.steps.map(() => new Option()));
    const choice = (label, action) =>
      button(label, () => {
        resetMenu.open = false;
        action();
      });
    const choices = element(
      "div",
      {},
      choice(_("Try this step again"), () => this.act(() => this.step.askAgain())),
      choice(_("Clear my progress and start over"), () => this.startOver()),
    );
    const resetMenu = element("details", { className: "gcn-reset" }, element("summary", {}, _("Reset")), choices);
    this.backButton = button(_("Back"), () => this.goTo(this.index - 1));
    this.nextButton = button(_("Next"), () => this.goTo(this.index + 1));
    const navigation = element("nav", {}, this.menu, resetMenu, this.backButton, this.nextButton);
    this.bar = element("div", { className: "gcn-progress" }, ...this.outline.steps.map(() => element("i")));
    this.warnings = element("div", { className: "gcn-warnings" });
    document.body.append(element("header", {}, this.title, navigation, this.bar, this.warnings));
  }

  buildBody() {
    this.text = element("section", { className: "gcn-text" });
    this.onward = element("div", { className: "gcn-onward" });
    this.clickNotice = element("p", { className: "gcn-click-notice" });
    this.clickNotice.setAttribute("role", "status");
    this.substitute = element("p", { className: "gcn-substitute" });
    const work = element("section", { className: "gcn-work" }, this.task.element, this.onward);
    const stage = element("section", { className: "gcn-stage" });
    stage.append(this.switches.element, this.figures.element, this.clickNotice, this.substitute);
    this.main = element("main", {}, this.text, stage, work);
    document.body.append(this.main);
  }

  /** Open the step that the address names, as in `course.html#3`, or else the one that the student was on. */
  start() {
    addEventListener("hashchange", () => this.enter(this.indexInAddress() ?? this.index));
    this.enter(this.indexInAddress() ?? this.savedIndex());
  }

  indexInAddress() {
    const index = Number(location.hash.slice(1)) - 1;
    return index in this.outline.steps ? index : null;
  }

  savedIndex() {
    return Math.max(0, this.outline.steps.findIndex(({ id }) => id === this.progress.at));
  }

  goTo(index) {
    if (index in this.outline.steps) this.enter(index);
  }

  async enter(index) {
    this.index = index;
    this.step = null; // Until it is unpacked, nothing may be taken as a reply to it.
    this.main.inert = true;
    this.main.dataset.step = "";
    try {
      history.replaceState(null, "", `#${index + 1}`);
    } catch {
      // A page in a sandboxed frame may not change its address.
    }
    this.progress.moveTo(this.stepId);
    this.showProgress();
    const loading = this.loadStep(index);
    const step = await loading;
    if (loading !== this.loadedSteps.get(this.index)) return;
    this.step = step;
    this.main.inert = false;
    this.showText();
    scrollTo(0, 0);
    this.show();
  }

  loadStep(index) {
    if (!this.loadedSteps.has(index)) this.loadedSteps.set(index, this.unpackStep(index));
    return this.loadedSteps.get(index);
  }

  async unpackStep(index) {
    const scripts = [...document.querySelectorAll(`script[data-step="${index}"]`)];
    const texts = await Promise.all(scripts.map((script) => unpackText(script.textContent)));
    const step = new CourseStep(texts.map((text) => JSON.parse(text)), this.outline.frameSettings);
    if (step.isOpen && this.progress.mark(this.outline.steps[index].id)) step.reveal(true);
    return step;
  }

  /** Change the step, note if that has answered its task, and show the result. */
  act(change) {
    const { step } = this;
    if (!step) return;
    const wasOpen = step.isOpen;
    change();
    const hasAnswered = wasOpen && !step.isOpen;
    if (hasAnswered && this.outline.steps[this.index].hasTask) this.progress.finish(this.stepId, step.verdict.isRight);
    this.show();
    // The form that had the focus is gone.
    if (hasAnswered) this.task.verdictBox.focus({ preventScroll: true });
    if (step.verdict) this.task.verdictBox.scrollIntoView({ block: "nearest" });
  }

  onFigureClick(changes, isCell) {
    const { step } = this;
    if (!step) return;
    const takesNodes = ["node", "nodes", "edit"].includes(step.question?.kind);
    if (step.isOpen && takesNodes && !isCell && changes?.node !== undefined) {
      this.act(() => step.pickNode(changes.node));
    } else if (step.isOpen) {
      this.clickNotice.textContent = _("Answer first. Until then, a click could give the answer away.");
    } else if (changes && step.takeClick(changes)) {
      this.show();
    } else if (changes && step.hasClickAtOwnSettings(changes)) {
      this.clickNotice.textContent = _("This file has that click only for the step's own settings.");
    } else {
      this.clickNotice.textContent = _("That click is not prepared in this file. It works in the app.");
    }
  }

  startOver() {
    const cleared = this.progress.clear(this.outline.steps.map(({ id }) => id));
    // A second start over must not replace the progress that the first has cleared.
    if (this.clearedProgress) cleared.found = new Map([...cleared.found, ...this.clearedProgress.found]);
    this.clearedProgress = cleared;
    this.reopen(0);
  }

  undoStartOver() {
    this.progress.restore(this.clearedProgress);
    this.clearedProgress = null;
    this.reopen(this.savedIndex());
  }

  reopen(index) {
    this.loadedSteps.clear();
    this.round += 1;
    this.enter(index);
  }

  showText() {
    const { text, picture, substitute } = this.step.content;
    this.text.replaceChildren(proseElement(text));
    if (picture) this.text.append(element("img", { className: "gcn-picture", src: picture.url, alt: picture.description }));
    this.substitute.textContent = substitute;
    const ownViews = Object.values(this.step.views).map((index) => index.find({}));
    const rows = ownViews.filter(Number.isInteger).flatMap((number) => this.step.pool.get(number).rows);
    const charts = this.step.pool.getAll(rows.flat());
    this.main.classList.toggle("gcn-wide", charts.some((chart) => chart.width > WIDE_FIGURE));
    this.main.classList.toggle("gcn-only-text", !charts.length);
  }

  /** Show the step as it now stands. Once its figures are drawn, `data-step` has its number. */
  async show() {
    const { step, index } = this;
    const scope = `${this.round} ${index}`;
    const showCount = ++this.showCount;
    this.main.dataset.step = "";
    this.clickNotice.textContent = "";
    this.showProgress();
    this.switches.show(step);
    this.task.show(step, scope);
    this.onward.replaceChildren(...(step.isOpen ? [] : [this.buildOnward()]));
    await this.figures.show(step, scope);
    if (showCount === this.showCount && step === this.step) this.main.dataset.step = index + 1;
  }

  buildOnward() {
    const { steps } = this.outline;
    if (this.index < steps.length - 1) {
      const next = button(_("Next step"), () => this.goTo(this.index + 1));
      next.className = "gcn-main";
      return next;
    }
    const tasks = steps.filter(({ hasTask }) => hasTask);
    const counts = { n: tasks.filter(({ id }) => this.progress.mark(id)).length, all: tasks.length };
    return element("p", {}, _("That was the last step. Questions that you solved yourself: {n} of {all}.", counts));
  }

  showProgress() {
    const { steps } = this.outline;
    steps.forEach(({ id, title }, index) => {
      const mark = this.progress.mark(id);
      this.menu.options[index].text = [index + 1, title].filter(Boolean).join(" · ") + (mark ? " ✓" : "");
      const { classList } = this.bar.children[index];
      classList.toggle("found", mark === true);
      classList.toggle("shown", mark === false);
      classList.toggle("here", index === this.index);
    });
    this.menu.selectedIndex = this.index;
    this.title.textContent = steps[this.index].title || document.title;
    this.backButton.disabled = this.index === 0;
    this.nextButton.disabled = this.index === steps.length - 1;

    const warnings = [];
    if (!this.progress.isStored) {
      const text = _("This browser does not let the page save your progress. It lasts until you close or reload the page.");
      warnings.push(element("p", {}, text));
    }
    if (this.clearedProgress && this.index === 0) {
      const undo = button(_("Undo"), () => this.undoStartOver());
      warnings.push(element("p", {}, _("Your progress has been cleared."), undo));
    }
    this.warnings.replaceChildren(...warnings);
  }
}
