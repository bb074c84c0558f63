// Which of an essay's commands a key gives, as [name, ...arguments].

const PLAIN = {
  " ": ["accept"],
  1: ["label", "MajorClaim"],
  2: ["label", "Claim"],
  3: ["label", "Premise"],
  4: ["swap"],
  0: ["remove"],
  Delete: ["remove"],
  Backspace: ["remove"],
  ",": ["moveEdge", "end", -1],
  ".": ["moveEdge", "end", 1],
  "-": ["flip"],
  "+": ["toggleLinking"],
  "/": ["split"],
  "&": ["join"],
  "=": ["toggleSnap"],
  Escape: ["cancel"],
};
const ACROSS = { ArrowLeft: -1, ArrowRight: 1 };
const DOWN = { ArrowUp: -1, ArrowDown: 1 };

export function commandFor(event, essay) {
  const { key, shiftKey } = event;
  if (event.metaKey) return null;
  if (key in ACROSS) {
    // macOS keeps Ctrl and an arrow for itself, so Alt does the same.
    const unit = event.ctrlKey || event.altKey ? "clause" : undefined;
    return ["moveEdge", shiftKey ? "end" : "start", ACROSS[key], unit];
  }
  if (event.ctrlKey || event.altKey) return null;
  if (key in DOWN) return [shiftKey ? "stepToDoubt" : "step", DOWN[key]];
  if (key === "Enter" && essay.linking) return ["linkTo", essay.focusId];
  const letter = letterOf(event);
  const stop = letter && essay.stops.find((candidate) => candidate.letter === letter);
  if (stop) return [shiftKey ? "linkTo" : "choose", stop.id];
  return PLAIN[key] ?? null;
}

/** On a keyboard for another alphabet, the letter is the one at that place on a Latin one. */
function letterOf({ key, code = "" }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  return /^\p{L}$/u.test(key) && code.startsWith("Key") ? code[3].toLowerCase() : null;
}
