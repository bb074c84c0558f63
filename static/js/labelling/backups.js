// Copies of unsaved work in this browser, which outlast a reload, a crash and a login.

const PREFIX = "arguendo:draft:";

/** Returns false where the browser keeps nothing, as when its storage is full or forbidden. */
export function keep(key, work) {
  return attempt(() => localStorage.setItem(PREFIX + key, JSON.stringify(work)) ?? true, false);
}

export function find(key) {
  return attempt(() => JSON.parse(localStorage.getItem(PREFIX + key)), null);
}

/** Drop a copy, unless another tab has since put its own there. */
export function discard(key, tab) {
  if (find(key)?.tab === tab) localStorage.removeItem(PREFIX + key);
}

export function keysUnder(owner) {
  return attempt(() => Object.keys(localStorage), [])
    .filter((key) => key.startsWith(PREFIX + owner))
    .map((key) => key.slice(PREFIX.length));
}

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}
