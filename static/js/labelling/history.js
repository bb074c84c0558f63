// Undo and redo over snapshots of an answer.

export class History {
  #past = [];
  #future = [];
  #gesture;

  constructor(present) {
    this.present = present;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Changes in a row with the same `gesture`, such as typing in one field, are one step. */
  record(snapshot, gesture) {
    if (snapshot === this.present) return false;
    if (gesture === undefined || gesture !== this.#gesture) this.#past.push(this.present);
    [this.present, this.#future, this.#gesture] = [snapshot, [], gesture];
    return true;
  }

  undo() {
    return this.#move(this.#past, this.#future);
  }

  redo() {
    return this.#move(this.#future, this.#past);
  }

  #move(from, to) {
    if (from.length === 0) return false;
    to.push(this.present);
    [this.present, this.#gesture] = [from.pop(), undefined];
    return true;
  }
}
