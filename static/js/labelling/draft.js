// Keeps one item's work safe: at once in this browser, and a moment later on the server.

import * as backups from "./backups.js";
import { post } from "./connection.js";
import { Stopwatch } from "./stopwatch.js";

const PAUSE_MS = 400;
const RETRY_MS = 3000;

export class Draft {
  // Tells the server our own earlier saves from another tab's, even if their replies were lost.
  #tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #step = 0;
  #timer;
  #isSaving = false;
  #closing = new AbortController();
  isUnsaved = false;
  isBackedUp = true;
  // Submitted, but not yet taken by the server.
  isHandedIn = false;
  // The other tab's {answers, revision}, until the person chooses.
  conflict = null;

  constructor(form, report) {
    const { draftUrl, backup, revision, writer, seconds } = form.dataset;
    Object.assign(this, { url: draftUrl, key: backup, revision: Number(revision), writer, report });
    this.editor = form.querySelector("answer-editor");
    this.left = backups.find(backup);
    const spent = Math.max(Number(seconds), this.left?.seconds ?? 0);
    this.stopwatch = new Stopwatch(spent, this.#closing.signal);
  }

  /** What the server needs with the answers, whether as a draft or as a submission. */
  get fields() {
    const { revision, editor, stopwatch } = this;
    return { answers: editor.value, seconds: stopwatch.read(), revision, tab: this.#tab, step: this.#step };
  }

  /** Take up what an earlier page left unsent. Returns whether it had been submitted. */
  recover() {
    const { left, editor } = this;
    if (!left) return false;
    backups.discard(this.key, left.tab);
    // From a stale revision, the server finds out whether the two versions really differ.
    if (left.tab !== this.writer) this.revision = left.revision;
    editor.load(JSON.parse(left.answers));
    return left.isHandedIn;
  }

  changed() {
    this.#step += 1;
    this.isHandedIn = false;
    this.#backUp();
    if (!this.conflict) this.report({ state: "saving" });
    this.#saveIn(PAUSE_MS);
  }

  handIn() {
    this.isHandedIn = true;
    clearTimeout(this.#timer);
    this.#backUp();
  }

  /** The submission failed for good, so the work goes on as a draft. */
  takeBack(outcome) {
    this.isHandedIn = false;
    this.#backUp();
    if (outcome.problem === "conflict") this.conflict = outcome;
  }

  /** Either version can still be had afterwards, by undoing. */
  resolve({ keepsMine }) {
    const [mine, { answers, revision }] = [JSON.parse(this.editor.value), this.conflict];
    [this.conflict, this.revision] = [null, revision];
    this.editor.load(answers);
    if (keepsMine) this.editor.load(mine);
    this.changed();
  }

  async save({ isLeaving = false } = {}) {
    clearTimeout(this.#timer);
    if (!this.isUnsaved || this.isHandedIn || this.conflict || (this.#isSaving && !isLeaving)) return;
    const { fields } = this;
    this.#isSaving = true;
    const outcome = await post(this.url, fields);
    this.#isSaving = false;
    if (!outcome.problem) this.revision = outcome.revision;
    if (!this.isUnsaved || this.isHandedIn) return;
    if (outcome.problem === "conflict") this.conflict = outcome;
    if (outcome.mayPass) this.#saveIn(RETRY_MS);
    if (outcome.problem) return this.report({ state: "unsaved", ...outcome });
    if (fields.step !== this.#step) return this.save();
    this.settled();
    this.report({ state: "saved" });
  }

  settled() {
    this.isUnsaved = this.isHandedIn = false;
    backups.discard(this.key, this.#tab);
  }

  /** The page has moved on. Unsaved work is still sent. */
  close() {
    this.#closing.abort();
    this.report = () => {};
    this.isHandedIn = false;
    this.save();
  }

  #backUp() {
    this.isUnsaved = true;
    const { url, isHandedIn } = this;
    this.isBackedUp = backups.keep(this.key, { ...this.fields, url, isHandedIn });
  }

  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }
}

/** Send, as drafts, what closed pages left of this person's other items. */
export async function sendLeftovers(owner, except) {
  for (const key of backups.keysUnder(owner).filter((other) => other !== except)) {
    const { url, isHandedIn, ...fields } = backups.find(key) ?? {};
    if (!url) continue;
    const { problem } = await post(url, fields);
    if (!problem || problem === "gone") backups.discard(key, fields.tab);
  }
}
