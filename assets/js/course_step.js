// One step of an exported course: what Python has prepared for it, and how far the student has come in it.
// The packs are described in gcn_core/export/course/steps.py. Nothing here draws, and nothing computes a view.
// An exported course includes this file. See player.js for the rules that follow from that.
import { judgeReply } from "./marking.js";
import { NeighbourIndex, PiecePool, settingsKey } from "./neighbours.js";

export class CourseStep {
  /** `frameSettings` names the settings that choose an animation's frame, and so need no other view. */
  constructor(packs, frameSettings) {
    this.content = packs[0].content;
    this.frameSettings = frameSettings;
    this.pool = new PiecePool();
    this.views = { open: new NeighbourIndex(), answered: new NeighbourIndex() };
    this.questions = new NeighbourIndex();
    for (const pack of packs) {
      this.pool.add(pack.pieces);
      this.questions.add(pack.questions);
      for (const [stage, entries] of Object.entries(pack.views)) this.views[stage].add(entries);
    }
    /** The switches that the student has moved, with their values. */
    this.moved = {};
    /** Goes up whenever animations are to show the frame that is asked for, and not the student's last one. */
    this.cue = 0;
    this.askAgain();
  }

  get stage() {
    return this.isOpen ? "open" : "answered";
  }

  get switches() {
    return this.content.switches[this.stage] ?? [];
  }

  /** The moved switches that the question depends on. */
  get asked() {
    const settings = this.content.askedSwitches.map(({ setting }) => setting);
    return Object.fromEntries(Object.entries(this.moved).filter(([setting]) => settings.includes(setting)));
  }

  /** The question as the switches now ask it, or undefined in a step without a task. */
  get question() {
    return this.pool.get(this.questions.find(this.asked));
  }

  /** The verdict on the last reply, but only while the switches ask the question that it was given to. */
  get verdict() {
    return this.lastVerdict?.askedKey === settingsKey(this.asked) ? this.lastVerdict : null;
  }

  get isExploring() {
    return Object.keys({ ...this.moved, ...this.click }).length > 0;
  }

  /** The number of the view on show. */
  get viewNumber() {
    const index = this.views[this.stage];
    return this.editedView ?? index.find(this.moved, this.click) ?? index.find({});
  }

  /** Hide the answer, and ask the question as the switches stand. */
  askAgain() {
    this.isOpen = this.content.hasAnswer;
    this.enterStage();
    this.undoEdit();
  }

  /** Mark a reply. A right one shows the answer, and so does any prediction. */
  reply(reply) {
    const { key, kind } = this.question;
    this.takeVerdict(judgeReply(key, reply), kind === "prediction");
  }

  /** Show the answer without a reply. A step that was solved on an earlier visit counts as right. */
  reveal(isSolved = false) {
    this.undoEdit();
    const feedback = this.question?.key?.explanation ?? "";
    this.takeVerdict({ isRight: isSolved, feedback, isUnasked: true }, true);
  }

  /** Take a node that was clicked or pressed, as the reply or as a part of it. */
  pickNode(name) {
    const { kind } = this.question;
    if (kind === "node") {
      this.reply([name]);
      return;
    }
    if (kind === "edit" && this.picked.length === 2) this.undoEdit();
    const others = this.picked.filter((picked) => picked !== name);
    this.picked = others.length < this.picked.length ? others : [...others, name];
    if (kind === "edit" && this.picked.length === 2) this.tryEdit(this.picked);
  }

  tryEdit([source, target]) {
    const { edits, otherwise } = this.question;
    const edit = edits.find(({ ends }) => ends[0] === source && ends[1] === target);
    this.takeVerdict(edit ?? { isRight: false, feedback: otherwise }, false);
    this.editedView = edit?.view;
  }

  undoEdit() {
    /** The nodes that the student has chosen so far, and the view with their edit. */
    this.picked = [];
    this.editedView = undefined;
    this.lastVerdict = null;
  }

  /**
   * Return whether a switch changes the picture or the question. Equal pieces have equal numbers.
   * A course that had to be kept small has no views for some switches, and those are of no use either.
   */
  isUseful({ setting, own, values }) {
    const positions = values.map((value) => (value === own ? {} : { [setting]: value }));
    const views = positions.map((moved) => this.views[this.stage].find(moved));
    const questions = positions.map((moved) => this.questions.find(moved) ?? this.questions.find({}));
    if (views.includes(undefined)) return false;
    return new Set(views.map((number) => this.pictureOf(number))).size > 1 || new Set(questions).size > 1;
  }

  /** Return a text that is the same for views which look alike. Remarks count only in a view without figures. */
  pictureOf(viewNumber) {
    const { rows, equations, remarks } = this.pool.get(viewNumber);
    return JSON.stringify(rows.length ? [rows, equations] : [equations, remarks]);
  }

  /** Move a switch. The selection stays if a view is prepared for it. */
  moveSwitch(control, value) {
    this.moved = this.movedWith(control, value);
    if (this.views[this.stage].find(this.moved, this.click) === undefined) this.select({}, {});
    if (this.frameSettings.includes(control.setting)) this.cue += 1;
  }

  resetSwitches() {
    this.moved = {};
    this.select({}, {});
    this.cue += 1;
  }

  /** Show what a click selects, or undo the same click. Return false if no view is prepared for it. */
  takeClick(changes) {
    const { click, frames } = this.splitOffFrames(changes);
    if (this.views[this.stage].find(this.moved, click) === undefined) return false;
    const movesFrame = Object.keys(frames).length > 0;
    const isRepeated = settingsKey(click) === settingsKey(this.click) && !movesFrame;
    this.select(isRepeated ? {} : click, frames);
    if (movesFrame) this.cue += 1;
    return true;
  }

  hasClickAtOwnSettings(changes) {
    return this.views[this.stage].find({}, this.splitOffFrames(changes).click) !== undefined;
  }

  splitOffFrames(changes) {
    const parts = { click: {}, frames: {} };
    for (const [setting, value] of Object.entries(changes)) {
      const part = this.frameSettings.includes(setting) ? parts.frames : parts.click;
      part[setting] = value;
    }
    return parts;
  }

  select(click, frames) {
    /** What the last click has sent, and apart from that the frames that it has asked for. */
    this.click = click;
    this.frames = frames;
  }

  movedWith({ setting, own }, value) {
    const moved = { ...this.moved, [setting]: value };
    if (value === own) delete moved[setting];
    return moved;
  }

  takeVerdict({ isRight, feedback, isUnasked }, showsAnswer) {
    this.lastVerdict = { isRight, feedback, isUnasked, askedKey: settingsKey(this.asked) };
    if (!isRight && !showsAnswer) return;
    this.isOpen = false;
    this.picked = [];
    this.enterStage();
  }

  /** Only the switches that a task is asked of carry over from one stage to the other. */
  enterStage() {
    this.moved = this.question ? this.asked : {};
    this.select({}, {});
    this.cue += 1;
  }
}
