// The server counts code points and JavaScript counts UTF-16 units. Only this module converts.

export class Offsets {
  #units = [0];
  #codePoints = new Map([[0, 0]]);

  constructor(text) {
    let unit = 0;
    for (const character of text) {
      unit += character.length;
      this.#codePoints.set(unit, this.#units.length);
      this.#units.push(unit);
    }
  }

  toUnits({ start, end }) {
    return { start: this.#units[start], end: this.#units[end] };
  }

  toCodePoints({ start, end }) {
    return { start: this.#codePoints.get(start), end: this.#codePoints.get(end) };
  }
}
