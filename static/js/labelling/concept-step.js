// Choosing an argument's concept, or resolving the open concept that its author typed.

import { Choices } from "./choices.js";
import { element, redraw } from "./dom.js";
import { search } from "./search.js";

const SUGGESTED = 5;
const MOST_RESULTS = 8;
// A list as short as this gets a digit for each concept when there are no suggestions.
const DIGITS = 9;

export class ConceptStep {
  constructor(section, config, { pick, say }) {
    const { language, words } = config;
    Object.assign(this, { section, config, pick, say });
    this.isOpen = section.dataset.task === "open_concept";
    this.field = section.querySelector("input[type=search]");
    this.proposal = section.querySelector(".proposal");
    this.concepts = config.concepts
      .map((concept) => ({ ...concept, ...this.#identity(concept.id), isConcept: true }))
      .sort((first, second) => first.name.localeCompare(second.name, language));
    this.offered = this.concepts.filter((concept) => !concept.isRetired);
    this.ranked = (config.suggestions[section.dataset.task]?.ranking ?? [])
      .map(({ concept, score, words: found }) => {
        const known = this.offered.find(({ id }) => id === String(concept));
        return known && { ...known, score, words: found };
      })
      .filter(Boolean)
      .slice(0, SUGGESTED);
    const take = (answer) => this.#take(answer);
    this.choices = new Choices(section.querySelector(".choices"), { language, words, pick: take, say });
    this.all = section.querySelector(".all-concepts");
    this.all.open = this.ranked.length === 0 && this.offered.length > DIGITS;
    this.all.addEventListener("click", ({ target, detail }) => {
      const concept = this.offered.find(({ id }) => id === target.dataset.id);
      if (concept && detail < 2) take(concept.answer);
    });
    this.field.addEventListener("input", () => {
      this.#draw();
      say("", { unseen: this.choices.current?.name ?? words.noMatch });
    });
    this.proposal?.querySelector("button").addEventListener("click", () => this.#propose());
  }

  get summary() {
    return this.answer?.name || this.#others().concat(this.concepts).find(this.#isChosen)?.name;
  }

  show(answer) {
    this.answer = answer;
    this.field.value = "";
    if (this.proposal) this.proposal.hidden = true;
    this.#draw();
    const chips = this.offered.map((concept) => {
      const { id, name, description } = concept;
      const pressed = String(this.#isChosen(concept));
      const attributes = { type: "button", "data-id": id, "aria-pressed": pressed };
      return element("button", { ...attributes, title: description || null }, name);
    });
    redraw(this.all.querySelector("div"), chips);
  }

  enter() {}

  handleKey(event) {
    const { key, target } = event;
    if (this.proposal?.contains(target)) return this.#handleProposalKey(event);
    if (key === "Escape") this.show(this.answer);
    const isSearching = this.field.value !== "";
    if (this.choices.handleKey(event, { takesDigits: !isSearching || key === "+" })) return true;
    // The key is left to the browser, which types it into the newly focused field.
    const isTyping = /^\p{L}$/u.test(key) || key === "Dead" || key === "Process";
    if (isTyping || (isSearching && key === "Backspace")) this.field.focus();
    return false;
  }

  #handleProposalKey({ key, repeat }) {
    if (key === "Enter" && !repeat) this.#propose();
    if (key === "Escape") this.show(this.answer);
    return key === "Enter";
  }

  /** A new concept needs its name first. */
  #take(answer) {
    if (answer.resolution !== "new") return this.pick(answer);
    const name = this.proposal.querySelector("input");
    name.value = this.field.value || this.answer?.name || this.config.openConcept;
    this.proposal.hidden = false;
    name.focus();
    name.select();
  }

  #propose() {
    const name = this.proposal.querySelector("input").value.trim();
    this.pick({ resolution: "new", concept: null, name });
  }

  #identity(id) {
    const answer = this.isOpen ? { resolution: "mapped", concept: id, name: "" } : { concept: id };
    return { id: String(id), answer };
  }

  #idOf(answer) {
    return answer && String(answer.concept ?? answer.resolution ?? "none");
  }

  #isChosen = ({ id }) => id === this.#idOf(this.answer);

  #others() {
    const { words } = this.config;
    if (!this.isOpen) return [{ id: "none", key: "0", name: words.none, answer: { concept: null } }];
    return Object.entries({ new: "+", unclassifiable: "0" }).map(([id, key]) => ({
      id,
      key,
      name: words[id],
      description: id === "new" && this.answer?.name,
      answer: { resolution: id, concept: null, name: "" },
    }));
  }

  #draw() {
    const [chosen, query] = [this.#idOf(this.answer), this.field.value];
    const found = search(this.offered, query).slice(0, MOST_RESULTS);
    this.section.querySelector(".no-match").hidden = query === "" || found.length > 0;
    if (query !== "") {
      const proposing = this.#others().filter(({ id }) => id === "new");
      return this.choices.show([...found, ...proposing], { chosen, cursor: found[0]?.id });
    }
    const few = this.offered.length <= DIGITS ? this.offered : [];
    const listed = (this.ranked.length > 0 ? this.ranked : few).map((concept, index) => ({
      ...concept,
      key: String(index + 1),
    }));
    if (!listed.some(this.#isChosen)) listed.push(...this.concepts.filter(this.#isChosen));
    const suggested = this.#idOf(this.config.suggestions[this.section.dataset.task]?.answer);
    this.choices.show([...listed, ...this.#others()], { chosen, cursor: chosen ?? suggested });
  }
}
