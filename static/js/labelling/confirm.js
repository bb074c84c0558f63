// The batch view's keys. What is unticked stays so through a reload or a new login.

import * as backups from "./backups.js";
import "./shortcuts.js";

const form = document.getElementById("batch");
const boxes = [...form.querySelectorAll("[name=ticked]")];
const key = `batch:${location.pathname}`;

function count() {
  form.querySelector("[data-count]").textContent = boxes.filter((box) => box.checked).length;
}

form.addEventListener("change", () => {
  backups.keep(key, { unticked: boxes.filter((box) => !box.checked).map((box) => box.value) });
  count();
});

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]")) return;
  const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const confirms = event.key === "Enter" && !event.target.matches("a, button, summary");
  if (direction || confirms) event.preventDefault();
  if (direction) boxes[boxes.indexOf(document.activeElement) + direction]?.focus();
  // A key held down must not confirm the next batch unread.
  if (confirms && !event.repeat) form.requestSubmit();
});

const unticked = backups.find(key)?.unticked ?? [];
for (const box of boxes) box.checked = !unticked.includes(box.value);
count();
