// Joins an essay to its page: the text, the outline, the toolbar and the keys.

import { percent } from "../dom.js";
import { define } from "../editor.js";
import { Boundaries } from "./boundaries.js";
import { drawMenu, menuInWords } from "./choice-menu.js";
import { Essay } from "./essay.js";
import { commandFor } from "./essay-keys.js";
import { EssayPointer } from "./essay-pointer.js";
import { EssayText } from "./essay-text.js";
import { looksOf } from "./looks.js";
import { memoized } from "./memo.js";
import { Offsets } from "./offsets.js";
import { Outline } from "./outline.js";
import { Scheme } from "./scheme.js";
import { byStart, distinct, isSuggested, onlyAsked } from "./structure.js";

const commandOf = ({ command, type }) => [...JSON.parse(command), ...(type ? [type] : [])];

class EssayEditor {
  #looks = new Map();
  #asStored = memoized((span) => ({
    ...span,
    ...this.offsets.toCodePoints(span),
    // The server checks the offsets against this.
    text: this.essay.boundaries.text.slice(span.start, span.end),
  }));

  constructor(host, config, signal) {
    const { task, text, language, asks, answers, suggestions, words, calibrated } = config;
    Object.assign(this, { host, task, words, calibrated, offsets: new Offsets(text), scheme: new Scheme(config.scheme) });
    // The page's toolbar, keys and help are those of a scheme that has changed since.
    this.isOutdated = config.schemeVersion !== config.pageVersion;
    const paragraphs = config.paragraphs.map(([start, end]) => this.offsets.toUnits({ start, end }));
    const first = answers[task] ?? onlyAsked(suggestions[task]?.answer, asks);
    const boundaries = new Boundaries(text, paragraphs, language, config.keepsFullStops);
    this.essay = new Essay(boundaries, this.scheme, asks, this.#read(first));
    this.#build(config);
    this.page = host.querySelector(".essay-text");
    this.toolbar = host.querySelector(".toolbar");
    this.text = new EssayText(this.page, boundaries, words);
    this.outline = new Outline(host.querySelector(".outline-tree"), this.essay, words);
    this.pointer = new EssayPointer(this.page, this.essay, this, signal);
    host.addEventListener("click", ({ target }) => {
      const { dataset } = target.closest("button") ?? {};
      if (dataset?.command) this.run(...commandOf(dataset));
      if (dataset?.id) this.run("choose", dataset.id);
    });
    addEventListener("resize", () => this.text.keepTagsInside(), { signal });
    this.#draw();
  }

  get answers() {
    const { spans, relations } = this.essay.structure;
    return { [this.task]: { spans: spans.map(this.#asStored), relations } };
  }

  load(answers) {
    this.essay.restore(this.#read(answers[this.task]));
    this.#showFocus();
  }

  handleKey(event) {
    const command = commandFor(event, this.essay);
    if (command) this.run(...command);
    else if (event.key === "Enter" && !event.repeat) this.host.finish();
    return Boolean(command) || event.key === "Enter";
  }

  run(name, ...values) {
    const { linking, structure } = this.essay;
    // Enter, pressed twice, would go on to submit.
    if ((linking && name === "linkTo") || (name === "pick" && values.length === 0)) echoes.stepped();
    const selected = name === "label" && this.pointer.selection();
    const refusal = selected ? this.essay.mark(selected, ...values) : this.essay[name](...values);
    getSelection().removeAllRanges();
    this.#showFocus();
    if (refusal) this.host.say(this.words[refusal], { isWarning: true });
    if (this.essay.structure !== structure) this.host.changed();
  }

  /** The moves of one `gesture` undo together. */
  drag(edge, offset, gesture) {
    if (this.essay.setEdge(edge, offset)) return;
    this.#draw();
    this.host.changed(gesture);
  }

  /** The page holds the toolbar and the panes once, for all its essays. */
  #build({ asks, source }) {
    this.host.append(document.getElementById("essay-editor").content.cloneNode(true));
    const { stances, attributes } = this.scheme;
    const has = {
      relations: this.essay.canLink(),
      stances: asks.stances && stances.length > 0,
      attributes: attributes.length > 0,
      source,
    };
    this.host.querySelector(".source").textContent = source;
    for (const part of this.host.querySelectorAll("[data-if]")) {
      if (!part.dataset.if.split(" ").some((name) => has[name])) part.remove();
    }
  }

  #read({ spans = [], relations = [] } = {}) {
    const inUnits = spans.map(({ text, ...span }) => ({ ...span, ...this.offsets.toUnits(span) }));
    const present = this.scheme.upToDate({ spans: inUnits.sort(byStart), relations });
    // A merge may have made two links alike. A newer page's parallel links are not this one's to drop.
    return { ...present, relations: distinct(present.relations, { parallelLinks: true }) };
  }

  #draw() {
    const { essay, words, host } = this;
    this.#looks = looksOf(essay, words, this.#looks);
    this.page.classList.toggle("linking", Boolean(essay.linking));
    this.outline.draw(this.#looks);
    this.#drawToolbar();
    const { spans } = essay.structure;
    const confirmed = spans.filter((span) => !isSuggested(span)).length;
    host.querySelector("[data-confirmed]").textContent = `${confirmed} / ${spans.length}`;
    this.#announce();
    // Last, as these measure the page, which is then laid out only once.
    this.text.draw(this.#looks);
    drawMenu(this.toolbar.querySelector(".choice-menu"), essay, words);
    host.dispatchEvent(new Event("essay-drawn", { bubbles: true }));
  }

  #drawToolbar() {
    const { essay } = this;
    const span = essay.span;
    const isMirrored = Boolean(span) && essay.boundaries.directionAt(span) === "rtl";
    this.toolbar.classList.toggle("mirrored", isMirrored);
    for (const button of this.toolbar.querySelectorAll(".tools [data-command]")) {
      const [name, value] = commandOf(button.dataset);
      const pressed = {
        label: span?.label === value,
        toggleLinking: Boolean(essay.linking),
        toggleSnap: essay.snaps,
      }[name];
      if (name === "moveEdge" && value === "start") {
        const isLeftward = commandOf(button.dataset)[2] < 0 !== isMirrored;
        button.title = `${button.getAttribute("aria-label")} (${isLeftward ? "←" : "→"})`;
      }
      if (pressed !== undefined) button.setAttribute("aria-pressed", pressed);
      const needsSpan = !["label", "toggleSnap"].includes(name);
      const isPossible = { flip: essay.canFlip(), swap: essay.canSwap(), chooseValue: essay.canChooseValue() }[name];
      button.disabled = !(isPossible ?? (span || !needsSpan));
    }
  }

  #announce() {
    const { essay, words } = this;
    if (essay.choice) return this.host.say(words.chooseOption, { unseen: menuInWords(essay.choice, words) });
    const { span, start, end, name, state } = this.#looks.get(essay.focusId) ?? {};
    const score = this.calibrated && span && isSuggested(span) ? ` ${percent(span.score)}` : "";
    const about = span ? `${name} · ${words[state]}${score}` : words.unmarked;
    this.host.say(essay.linking ? words.chooseTarget : about, { unseen: essay.boundaries.text.slice(start, end) });
  }

  #showFocus() {
    this.#draw();
    this.page.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    this.outline.showFocus();
  }
}

define(EssayEditor);
