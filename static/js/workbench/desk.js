// The labelling page: items are swapped in and out of #desk, and this sees that no work is lost.

import { keyOf } from "../editor/keys.js";
import { backups } from "./backups.js";
import { get, post, RETRY_MS } from "./connection.js";
import { Draft, moveHandedInToOutbox, sendLeftovers } from "./draft.js";
import * as outbox from "./outbox.js";
import { report } from "./status.js";

const FLAGS = ["question", "report"];
const WORDING_MS = 30_000;
const SUGGESTIONS_MS = 2000;
const desk = document.getElementById("desk");
const on = (type, listener) => desk.addEventListener(type, listener);
const itemForm = () => document.getElementById("item");
let draft = null;
// The answer or skip that will take this item away once the server has it.
let awaited = null;
// On an earlier item: its answers as they were left, and the way out that the person has asked for.
let submitted = null;
let wayOut = null;
let justSubmitted;
let retrying;
let isFetching = false;

function openItem() {
  const form = itemForm();
  const { address } = desk.querySelector("[data-address]").dataset;
  draft?.close();
  clearTimeout(retrying);
  [draft, awaited] = [form && new Draft(form, report), null];
  submitted = form?.dataset.submitted ?? (form?.hasAttribute("data-earlier") ? draft.editor.value : null);
  report({ state: justSubmitted === undefined ? "" : "submitted", detail: justSubmitted });
  justSubmitted = undefined;
  // A reload then shows this very item, even if its lease has run out meanwhile.
  history.replaceState(null, "", address);
  // Their forms' actions are relative to that address.
  if (form) desk.append(document.getElementById("item-dialogs").content.cloneNode(true));
  scrollTo(0, 0);
  wake();
  if (!form) return;
  if (form.hasAttribute("data-locked")) return backups.discard(draft.key);
  draft.recover();
  const letters = outbox.waiting().filter((letter) => letter.address === address);
  for (const letter of letters) (FLAGS.includes(letter.kind) ? showWhenAsked : moveOnAfter)(letter);
}

function wake() {
  desk.inert = false;
  draft?.editor.takeFocus();
  echoes.shown();
}

function handIn(form, submitter) {
  const { kind } = form.dataset;
  const { address, about } = itemForm().dataset;
  const fields = Object.fromEntries(new FormData(form, submitter));
  const letter = { kind, url: form.action, address, about: fields.question ?? about, fields };
  form.closest("dialog")?.close();
  echoes.dismissed();
  if (FLAGS.includes(kind)) {
    form.reset();
    wake();
    fields.seen = desk.querySelector("[data-question]:last-of-type")?.dataset.question ?? 0;
    return showWhenAsked(outbox.send(letter));
  }
  // Keys pressed before the next item is on screen would be answers to something unread.
  desk.inert = true;
  if (kind === "skip") moveOnAfter(outbox.send(letter));
  else if (awaited?.kind === kind && draft.isHandedIn) outbox.flush();
  else moveOnAfter(outbox.send({ ...letter, ...draft.handIn() }));
}

async function showWhenAsked(letter) {
  const place = document.getElementById("questions");
  const { page } = await outbox.follow(letter, () => place.isConnected);
  if (page) place.innerHTML = page;
}

async function moveOnAfter(letter) {
  const [own, isAnswer] = [draft, letter.kind === "answer"];
  // Someone who went on editing while the answer waited is not taken away from their changes.
  const mayMoveOn = () => awaited === letter && (own.isHandedIn || !isAnswer);
  awaited = letter;
  const outcome = await outbox.follow(letter, mayMoveOn);
  if (isAnswer && !outcome.problem && own === draft) submitted = letter.fields.answers;
  if (awaited !== letter) return;
  if (!outcome.problem && mayMoveOn()) {
    if (isAnswer) justSubmitted = (outcome.summary ?? own.editor.editor.summary ?? []).join(" · ");
    return outcome.page ? show(outcome.page) : fetchNext();
  }
  awaited = null;
  if (desk.inert) wake();
  if (outcome.problem) takeBack(letter, outcome);
  else own.save();
  markChange();
}

function takeBack({ id, kind }, outcome) {
  if (kind === "answer") draft.takeBack(outcome);
  // The outbox shows every refusal, but these two have a better way on from here.
  if (outcome.problem === "conflict") outbox.dismiss(id);
  const isShownHere = ["conflict", "gone"].includes(outcome.problem);
  report({ state: draft.isUnsaved ? "unsaved" : "", problem: isShownHere && outcome.problem });
}

function show(page) {
  desk.innerHTML = page;
  openItem();
  // The scheme has changed, and with it the toolbar, the keys and the help.
  if (draft?.editor.editor.isOutdated && !hasUnsubmittedChange()) {
    desk.inert = true;
    location.replace("?new-scheme");
  }
}

/** Show the item at that address in this one's place. Returns what went wrong, if anything. */
async function goTo(url) {
  if (isFetching) return;
  desk.inert = isFetching = true;
  const outcome = await get(url);
  isFetching = false;
  if (!outcome.problem) return show(outcome.page);
  wake();
  report({ state: draft?.isUnsaved ? "unsaved" : "", ...outcome });
  return outcome;
}

async function fetchNext() {
  const failure = await goTo(desk.dataset.next);
  if (failure?.mayPass) retrying = setTimeout(fetchNext, RETRY_MS);
}

// A passage may have been masked, or suggestions made. The item is shown anew once no work is unsaved.
async function checkWording() {
  const form = itemForm();
  if (!form || document.hidden) return;
  const { address, wording } = form.dataset;
  const now = await fetch(`${address}wording/`).then((response) => response.json()).catch(() => ({}));
  const isBusy = awaited || draft?.isUnsaved || desk.inert || desk.querySelector("dialog[open]");
  const isWelcome = now.suggested && !form.querySelector("[type=search]")?.value && getSelection().isCollapsed;
  if (isBusy || !form.isConnected) return;
  if (isWelcome || ![undefined, wording].includes(now.wording)) goTo(address);
}

// What waits in the outbox is as good as submitted.
const handedIn = () => draft?.waiting?.answers ?? submitted;
const hasUnsubmittedChange = () => handedIn() && !draft.isHandedIn && draft.editor.value !== handedIn();

function markChange() {
  const isChanged = Boolean(hasUnsubmittedChange());
  for (const notice of desk.querySelectorAll("[data-if-changed]")) {
    notice.hidden = notice.dataset.ifChanged !== String(isChanged);
  }
}

on("submit", (event) => {
  event.preventDefault();
  handIn(event.target, event.submitter);
});

on("answers-changed", () => {
  clearTimeout(retrying);
  draft.changed();
  markChange();
});
on("concept-missed", ({ detail: { name, reply } }) => reply(post(`${itemForm().dataset.address}concept/`, { name })));
on("nothing-to-undo", () => desk.querySelector("[data-key='<']")?.click());

on("click", ({ target }) => {
  const url = target.closest("[data-goes-to]")?.dataset.goesTo;
  if (!url) return;
  if (!hasUnsubmittedChange()) return goTo(url);
  wayOut = url;
  document.getElementById("unsubmitted").showModal();
});

on("click", async ({ target }) => {
  const choice = target.closest("[data-change]")?.dataset.change;
  if (!choice) return;
  target.closest("dialog").close();
  if (choice === "submit") return draft.editor.finish();
  echoes.dismissed();
  desk.inert = true;
  draft.editor.load(JSON.parse(handedIn()));
  outbox.send({ kind: "draft", url: `${draft.url}?discard`, fields: draft.handIn().fields });
  markChange();
  await outbox.flush();
  goTo(wayOut);
});

// In the skip dialog, a digit gives the reason of that number.
on("keydown", (event) => {
  const { target, repeat } = event;
  const reasons = target.closest("dialog")?.querySelectorAll("[data-reason]");
  const reason = !target.matches("input") && !repeat && reasons?.[Number(keyOf(event)) - 1];
  if (!reason) return;
  event.preventDefault();
  reason.click();
});

document.getElementById("problem").addEventListener("click", ({ target }) => {
  const { keep } = target.dataset;
  if (!keep) return;
  report({ state: "" });
  draft.resolve({ keepsMine: keep === "mine" });
  draft.editor.takeFocus();
});

document.addEventListener("outbox-delayed", () => desk.inert && awaited && wake());
addEventListener("online", () => draft?.save());
addEventListener("focus", () => draft?.save());
addEventListener("focus", checkWording);
setInterval(checkWording, WORDING_MS);
// Work often starts a moment before the first suggestions are made.
const awaiting = setInterval(() => desk.querySelector("[data-awaited]") && checkWording(), SUGGESTIONS_MS);
setTimeout(clearInterval, 2 * WORDING_MS, awaiting);
function notePassage() {
  const [selected, field] = [getSelection(), document.getElementById("passage")];
  if (field && !selected.isCollapsed && itemForm()?.contains(selected.anchorNode)) field.value = selected;
}
document.addEventListener("selectionchange", notePassage);
// That event may come only after a quick key has opened the dialog.
addEventListener("keydown", notePassage, { capture: true });
addEventListener("pagehide", () => draft?.save({ isLeaving: true }));
addEventListener("beforeunload", (event) => {
  if (hasUnsubmittedChange()) event.preventDefault();
});

echoes.arrived();
// The editor has taken charge of the page by then.
document.addEventListener("DOMContentLoaded", () => {
  moveHandedInToOutbox(desk.dataset.owner);
  openItem();
  sendLeftovers(desk.dataset.owner, draft?.key);
});
