// A list from which a digit, a click, or the arrows and Enter pick one choice.
// A choice is {id, name, answer} with any of {key, description, note, score, words}.

import { button, element, percent, redraw } from "../dom.js";
import { keyOf } from "../keys.js";

export const DIGITS = 9;

export class Choices {
  #choices = [];
  #cursor = -1;

  constructor(list, { language, words, pick, say }) {
    Object.assign(this, { list, language, words, pick, say });
    list.addEventListener("click", ({ target }) => {
      const id = target.closest("[data-id]")?.dataset.id;
      if (id) pick(this.#choices.find((choice) => choice.id === id).answer);
    });
  }

  get current() {
    return this.#choices[this.#cursor];
  }

  /** Enter will take the choice whose id is `cursor`; `chosen` lists the present answer's. */
  show(choices, { chosen, cursor }) {
    this.#choices = choices;
    this.chosen = chosen;
    this.#cursor = choices.findIndex((choice) => choice.id === cursor);
    this.#draw();
  }

  handleKey(event) {
    const { key, repeat } = event;
    const direction = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (direction) {
      this.#cursor = Math.max(0, Math.min(this.#cursor + direction, this.#choices.length - 1));
      this.#draw();
      this.list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
      this.say("", { unseen: this.current?.name });
      return true;
    }
    const named = (name) => this.#choices.find((choice) => choice.key === name);
    const choice = key === "Enter" ? this.current : (named(keyOf(event)) ?? named(key));
    // A key held down must not label items that nobody has read.
    if (choice && !repeat) this.pick(choice.answer);
    return Boolean(choice);
  }

  #draw() {
    redraw(this.list, this.#choices.map((choice) => element("li", {}, this.#button(choice))));
  }

  #button(choice) {
    const { id, key, name, description, note, score, words } = choice;
    const lang = choice.isConcept && this.language;
    const bar = element("progress", { value: score, "aria-hidden": "true" });
    return button(
      { "data-id": id, "aria-pressed": String(this.chosen.includes(id)), "aria-current": choice === this.current && "true" },
      key ? element("kbd", {}, key) : element("span"),
      element(
        "span",
        { class: "choice" },
        element("b", { lang }, name),
        note ? element("span", { class: "badge" }, note) : null,
        words?.length > 0 && this.#evidence(words),
        description ? element("span", { class: "definition", lang }, description) : null,
      ),
      score !== undefined && element("span", { class: "score" }, bar, percent(score)),
    );
  }

  #evidence(found) {
    const quoted = found.map((word) => element("i", { lang: this.language }, word));
    return element("span", { class: "evidence" }, this.words.evidence, ...quoted);
  }
}
