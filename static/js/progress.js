// Loads the page again as soon as the report's status changes.
"use strict";

async function poll(shown, delay) {
  const response = await fetch("status").catch(() => null);
  const restarting = !response || response.status >= 500;
  if (!restarting && (!response.ok || (await response.json()).status !== shown)) return location.reload();
  setTimeout(poll, delay, shown, Math.min(delay * 1.3, 3000));
}

poll(document.querySelector("[data-status]").dataset.status, 150);
