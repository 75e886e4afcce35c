// While a worker renews the list of jobs, fetches that part of the page again, leaving a half-typed paste alone.
"use strict";

async function renewJobList(pause) {
  const list = document.getElementById("job-list");
  if (!list.dataset.renewFrom) return;
  await new Promise((resolve) => setTimeout(resolve, pause));
  const response = await fetch(list.dataset.renewFrom);
  const renewed = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("job-list");
  if (!renewed) return;
  if (renewed.textContent !== list.textContent) list.replaceWith(renewed);
  renewJobList(Math.min(pause * 1.5, 5000));
}

renewJobList(400);
