// Files that are dropped anywhere on the page, or chosen, are sent at once.

const form = document.getElementById("drop");
if (form) takeFiles(form, form.elements.uploads, form.querySelector("[role=status]"));

function takeFiles(form, chooser, status) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const isSending = () => form.classList.contains("sending");

  function send() {
    if (!chooser.files.length) return;
    form.classList.add("sending");
    status.textContent = status.dataset.sending;
    form.requestSubmit();
  }

  chooser.addEventListener("change", send);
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
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      status.textContent = status.dataset.folder;
      return;
    }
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
