// What every page needs: the theme switch, copying a link, confirming, and failed htmx requests.

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-switch-theme]")) switchTheme();
  const copy = event.target.closest("[data-copy]");
  if (copy) copyField(copy);
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// An element that handles its own failures stops these events before they get here.
document.addEventListener("htmx:responseError", showFailure);
document.addEventListener("htmx:sendError", showFailure);
document.addEventListener("htmx:afterSwap", () => {
  document.getElementById("request-failed").hidden = true;
});

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
}

async function copyField(button) {
  const field = document.getElementById(button.dataset.copy);
  field.select();
  // The clipboard is missing on plain HTTP; the selection is still there to copy by hand.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  button.textContent = button.dataset.copied;
}

function showFailure(event) {
  const notice = document.getElementById("request-failed");
  const { xhr } = event.detail;
  const isJson = xhr.getResponseHeader("Content-Type")?.includes("json");
  notice.textContent = (isJson && JSON.parse(xhr.responseText).error) || notice.dataset.fallback;
  notice.hidden = false;
}
