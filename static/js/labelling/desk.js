// The labelling page: htmx swaps items in and out of #desk, and this sees that no work is lost.

import "./editor.js";
import { csrfToken, outcomeOf } from "./connection.js";
import { Draft, sendLeftovers } from "./draft.js";

const RETRY_MS = 3000;
const desk = document.getElementById("desk");
const status = document.getElementById("save-status");
const trouble = document.getElementById("trouble");
const itemForm = () => document.getElementById("item");
let draft = null;
let retrying;

function openItem(lastAnswer) {
  draft?.close();
  clearTimeout(retrying);
  const form = itemForm();
  draft = form && new Draft(form, report);
  report({ state: lastAnswer === undefined ? "" : "submitted", detail: lastAnswer });
  // A reload then shows this very item, even if its lease has run out meanwhile.
  history.replaceState(null, "", desk.querySelector("[data-address]").dataset.address);
  scrollTo(0, 0);
  draft?.editor.takeFocus();
  if (draft?.recover()) draft.editor.finish();
}

function report({ state, detail, problem, error = "" }) {
  status.dataset.state = state;
  status.textContent = [status.dataset[state], detail].filter(Boolean).join(": ");
  if (state === "saving") return;
  for (const notice of trouble.children) notice.hidden = notice.dataset.problem !== problem;
  trouble.querySelector("[data-problem=refused]").textContent = error;
  trouble.querySelector("[data-login]").search = new URLSearchParams({ next: location.pathname });
}

function sendAgain() {
  clearTimeout(retrying);
  if (draft?.isHandedIn) htmx.trigger(itemForm(), "submit");
  else draft?.save();
}

function handleFailure(event) {
  event.stopPropagation();
  const { xhr, elt } = event.detail;
  const outcome = outcomeOf(xhr.status, xhr.responseText);
  desk.inert = false;
  elt.closest("dialog")?.close();
  draft?.editor.takeFocus();
  if (elt === itemForm() && outcome.mayPass) retrying = setTimeout(sendAgain, RETRY_MS);
  else if (elt === itemForm()) draft.takeBack(outcome);
  report({ state: draft?.isUnsaved ? "unsaved" : "", ...outcome });
}

desk.addEventListener("answers-changed", () => draft.changed());
desk.addEventListener("nothing-to-undo", () => desk.querySelector("[data-key='<']")?.click());

desk.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  if (detail.elt !== itemForm()) return;
  draft.handIn();
  Object.assign(detail.parameters, draft.fields);
});

// Keys pressed before the next item is on screen would be answers to something unread.
desk.addEventListener("htmx:beforeSend", ({ detail }) => {
  if (detail.target === desk) desk.inert = true;
});

desk.addEventListener("htmx:afterSwap", ({ detail }) => {
  const { target, requestConfig } = detail;
  if (target !== desk) {
    desk.querySelector("dialog[open]")?.close();
    requestConfig.elt.reset?.();
    return;
  }
  desk.inert = false;
  const wasSubmitted = requestConfig.elt.id === "item";
  if (wasSubmitted) draft.settled();
  openItem(wasSubmitted ? draft.editor.editor.summary : undefined);
});

for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  desk.addEventListener(failure, handleFailure);
}

// In the skip dialog, a digit gives the reason of that number.
desk.addEventListener("keydown", (event) => {
  const reasons = event.target.closest("dialog")?.querySelectorAll("[data-reason]");
  const reason = !event.target.matches("input") && reasons?.[Number(event.key) - 1];
  if (!reason) return;
  event.preventDefault();
  reason.click();
});

trouble.addEventListener("click", ({ target }) => {
  const { keep } = target.dataset;
  if (!keep) return;
  report({ state: "" });
  draft.resolve({ keepsMine: keep === "mine" });
  draft.editor.takeFocus();
});

addEventListener("online", sendAgain);
addEventListener("focus", sendAgain);
addEventListener("pagehide", () => draft?.save({ isLeaving: true }));
addEventListener("beforeunload", (event) => {
  if (draft?.isUnsaved && !draft.isBackedUp) event.preventDefault();
});

// htmx has taken charge of the form by then, so recovered work can be submitted through it.
document.addEventListener("DOMContentLoaded", () => {
  openItem();
  sendLeftovers(desk.dataset.owner, draft?.key);
});
