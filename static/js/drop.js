// Files dropped anywhere on the page are added to its file field.
"use strict";

const fileField = document.querySelector('input[type="file"]');

function listChosen() {
  const list = fileField.form.querySelector("ul.chosen");
  list?.replaceChildren(
    ...[...fileField.files].map((file) => {
      const item = Object.assign(document.createElement("li"), { textContent: file.name });
      const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "×" });
      remove.setAttribute("aria-label", `Remove ${file.name}`);
      remove.addEventListener("click", () => choose([...fileField.files].filter((other) => other !== file)));
      item.append(remove);
      return item;
    }),
  );
}

function choose(files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  fileField.files = transfer.files;
  listChosen();
}

function onFiles(type, handle) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    fileField.form.classList.toggle("dropping", type === "dragover");
    handle?.(event);
  });
}

if (fileField) {
  onFiles("dragover");
  onFiles("dragleave");
  onFiles("drop", (event) => {
    choose([...fileField.files, ...event.dataTransfer.files]);
    fileField.closest("details")?.setAttribute("open", "");
    fileField.focus();
  });
  fileField.addEventListener("change", listChosen);
  fileField.form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) fileField.form.requestSubmit();
  });
  listChosen();
}
