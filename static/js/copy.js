// Gives each `<pre class="command"><code>` a copy button. A control with `data-copy="ID"` copies that element's text.
"use strict";

async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP has no clipboard API.
    const field = Object.assign(document.createElement("textarea"), { value: text, className: "for-readers" });
    document.activeElement.after(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    return copied;
  }
}

function copyOnClick(control, source) {
  const label = control.textContent;
  control.hidden = false;
  control.setAttribute("aria-live", "polite");
  control.addEventListener("click", async (event) => {
    event.preventDefault();
    const copied = await toClipboard(source.value ?? source.textContent);
    control.focus();
    control.style.minWidth = `${control.offsetWidth}px`;
    control.textContent = copied ? "Copied" : "Not copied";
    setTimeout(() => (control.textContent = label), 1500);
  });
}

for (const command of document.querySelectorAll("pre.command")) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.className = "quiet small";
  copyOnClick(button, command.querySelector("code"));
  command.append(button);
}

for (const control of document.querySelectorAll("[data-copy]")) {
  copyOnClick(control, document.getElementById(control.dataset.copy));
}
