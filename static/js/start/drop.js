// Files that are dropped anywhere on the page, or chosen, are sent at once.

// DATA_UPLOAD_MAX_NUMBER_FILES in the server's settings.
const MOST_FILES = 5000;

const form = document.getElementById("drop");
if (form) takeFiles(form, form.elements.uploads, form.querySelector("[role=status]"));

function takeFiles(form, chooser, status) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const isSending = () => form.classList.contains("sending");

  function show(state) {
    form.classList.toggle("sending", state === "sending");
    status.textContent = status.dataset[state];
  }

  function refuse(state) {
    chooser.value = "";
    show(state);
  }

  function send(paths = "") {
    if (!chooser.files.length) return;
    if (chooser.files.length > MOST_FILES) return refuse("many");
    form.elements.paths.value = paths;
    show("sending");
    form.requestSubmit();
  }

  async function sendFolders(entries) {
    show("sending");
    const found = new DataTransfer();
    const paths = [];
    try {
      for await (const entry of filesIn(entries)) {
        if (paths.push(entry.fullPath.slice(1)) > MOST_FILES) return refuse("many");
        found.items.add(await new Promise(entry.file.bind(entry)));
      }
    } catch {
      return refuse("unreadable");
    }
    if (!paths.length) return refuse("empty");
    chooser.files = found.files;
    send(JSON.stringify(paths));
  }

  chooser.addEventListener("change", () => send());
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    form.classList.add("over");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("over"));
  addEventListener("drop", (event) => {
    form.classList.remove("over");
    // Another file field, such as the scheme's, takes its own.
    if (!hasFiles(event) || event.target.type === "file") return;
    event.preventDefault();
    if (isSending()) return;
    const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    if (entries.some((entry) => entry.isDirectory)) return sendFolders(entries);
    chooser.files = event.dataTransfer.files;
    send();
  });
  // After Back, the same files must count as a change.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted && isSending()) return;
    chooser.value = status.textContent = "";
    form.classList.remove("sending");
  });
}

async function* filesIn(entries) {
  for (const entry of entries) {
    // Hidden ones, such as .git, would be passed over anyway. An export's manifest is needed.
    if (entry.name.startsWith(".") && entry.name !== ".arguendo.jsonl") continue;
    if (entry.isFile) {
      yield entry;
      continue;
    }
    const reader = entry.createReader();
    let some;
    while ((some = await new Promise(reader.readEntries.bind(reader))).length) yield* filesIn(some);
  }
}
