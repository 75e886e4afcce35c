// Gives each `<pre class="command"><code>` a copy button. A hidden button with `data-copy="ID"` copies that element.
"use strict";

async function copyText(button, source) {
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
  } catch {
    // Plain HTTP has no clipboard API.
    source.select ? source.select() : getSelection().selectAllChildren(source);
    if (!document.execCommand("copy")) return;
  }
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

for (const command of document.querySelectorAll("pre.command")) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.className = "quiet small";
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", () => copyText(button, command.querySelector("code")));
  command.append(button);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", () => copyText(button, document.getElementById(button.dataset.copy)));
}
