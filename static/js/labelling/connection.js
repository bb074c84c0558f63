// Talking to the server, and naming what went wrong.

const PATIENCE_MS = 20_000;
// Browsers refuse larger bodies on a request that may outlive its page.
const LARGEST_KEEPALIVE = 60_000;

// Read anew each time: logging in again, in any tab, changes it.
export const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

export async function post(url, fields) {
  const body = new URLSearchParams(fields);
  try {
    const response = await fetch(url, {
      method: "POST",
      body,
      headers: { Accept: "application/json", "X-CSRFToken": csrfToken() },
      keepalive: body.toString().length < LARGEST_KEEPALIVE,
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    return outcomeOf(response.status, await response.text());
  } catch {
    return outcomeOf(0, "");
  }
}

/** {problem, ...what the server said}. `mayPass` marks a problem that trying again can cure. */
export function outcomeOf(status, text) {
  const said = parse(text);
  if (status === 200 && said) return said;
  if (status === 409) return { ...said, problem: "conflict" };
  if (status === 400) return { ...said, problem: "refused" };
  if (status === 404) return { problem: "gone" };
  return { problem: status === 401 || status === 403 ? "login" : "offline", mayPass: true };
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
