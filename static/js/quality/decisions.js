// Adjudication by keyboard: a digit picks that option of the present decision, and moves on.

import { isTaken } from "../labelling/shortcuts.js";

const form = document.querySelector("form[data-decisions]");
const decisions = [...(form?.querySelectorAll(".decision") ?? [])];
const isOpen = (decision) => !decision.hidden && !decision.querySelector(":checked");

/** The links of a span that was left out need no decision. */
function hideNeedless() {
  const dropped = [...form.querySelectorAll("[data-is-empty]:checked")].map(({ name }) => name);
  for (const decision of decisions) {
    decision.hidden = decision.disabled = dropped.includes(decision.dataset.dependsOn);
  }
}

function goTo(decision) {
  const radio = decision.querySelector(":checked") ?? decision.querySelector("input");
  radio.focus({ preventScroll: true });
  decision.scrollIntoView({ block: "nearest" });
}

function pick(event) {
  if (!/^[1-9]$/.test(event.key) || event.repeat || event.ctrlKey || event.metaKey) return;
  if (event.altKey || isTaken(event)) return;
  const decision = event.target.closest(".decision") ?? decisions.find(isOpen);
  const radio = decision?.querySelector(`input[value="${event.key}"]`);
  if (!radio) return;
  event.preventDefault();
  radio.checked = true;
  hideNeedless();
  const next = decisions.find(isOpen);
  const save = form.querySelector("[data-save]");
  if (next) goTo(next);
  else if ("savesAtOnce" in form.dataset) save.click();
  else save.focus();
}

if (form) {
  form.addEventListener("change", hideNeedless);
  document.addEventListener("keydown", pick);
  hideNeedless();
  decisions.find(isOpen)?.querySelector("input").focus({ preventScroll: true });
}
