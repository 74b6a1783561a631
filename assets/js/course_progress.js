// A student's progress in an exported course, which the browser keeps. Steps are known by their ids.
// An exported course includes this file. See player.js for the rules that follow from that.

const STORAGE_PREFIX = "gcn-explorer-course-";

/**
 * The record has `at`, the step that the student is on; `found`, which says for each step that is done whether it
 * was solved rather than shown; and `drafts`, what has been typed. Each change is made to the stored record, so
 * that two tabs lose nothing of each other's.
 */
export class CourseProgress {
  /** `onChange` is called when another tab has changed the progress. */
  constructor(courseId, onChange) {
    this.storageKey = STORAGE_PREFIX + courseId;
    /** False once the browser has refused to store the record, which then lasts only as long as the page. */
    this.isStored = true;
    this.record = checkedRecord(null);
    this.update(() => {});
    addEventListener("storage", ({ key }) => {
      if (key !== this.storageKey) return;
      this.load();
      onChange();
    });
  }

  get at() {
    return this.record.at;
  }

  /** Return true if the step was solved, false if its answer was only shown, and undefined if it is not done. */
  mark(stepId) {
    return this.record.found.get(stepId);
  }

  draft(stepId) {
    return this.record.drafts.get(stepId) ?? "";
  }

  moveTo(stepId) {
    this.update((record) => (record.at = stepId));
  }

  keepDraft(stepId, text) {
    this.update(({ drafts }) => (text ? drafts.set(stepId, text) : drafts.delete(stepId)));
  }

  /** Mark a step as done. One that is solved stays solved. */
  finish(stepId, isSolved) {
    this.update(({ found, drafts }) => {
      found.set(stepId, isSolved || found.get(stepId) === true);
      drafts.delete(stepId);
    });
  }

  /** Clear these steps, and return what `restore` needs to undo that. */
  clear(stepIds) {
    this.load();
    const cleared = structuredClone(this.record);
    this.update(({ found, drafts }) => {
      for (const stepId of stepIds) {
        found.delete(stepId);
        drafts.delete(stepId);
      }
    });
    return cleared;
  }

  /** Bring back cleared progress, and keep the steps that were done since. */
  restore(cleared) {
    this.update((record) => {
      record.at = cleared.at;
      record.drafts = new Map([...cleared.drafts, ...record.drafts]);
      for (const [stepId, isSolved] of cleared.found) {
        record.found.set(stepId, isSolved || record.found.get(stepId) === true);
      }
    });
  }

  load() {
    if (!this.isStored) return;
    try {
      this.record = checkedRecord(localStorage.getItem(this.storageKey));
    } catch {
      this.isStored = false;
    }
  }

  update(change) {
    this.load();
    change(this.record);
    const { at, found, drafts } = this.record;
    try {
      localStorage.setItem(this.storageKey, JSON.stringify({ at, found: [...found], drafts: [...drafts] }));
      this.isStored = true;
    } catch {
      this.isStored = false;
    }
  }
}

/** Return the record in a stored text, or an empty one if the text is missing or damaged. */
function checkedRecord(text) {
  try {
    const { at, found, drafts } = JSON.parse(text);
    return { at, found: new Map(found), drafts: new Map(drafts) };
  } catch {
    return { at: "", found: new Map(), drafts: new Map() };
  }
}
