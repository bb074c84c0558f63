// These pages keep no drafts, so leaving one with edits in it asks first.

let hasEdits = false;

document.addEventListener("answers-changed", () => (hasEdits = true));
document.addEventListener("submit", () => (hasEdits = false));
window.addEventListener("beforeunload", (event) => {
  if (hasEdits) event.preventDefault();
});
