// Draws each `figure.plot` in the stylesheet's colours. Needs Plotly, and `loadPart` from forest.js.
"use strict";

const PLOT_CONFIG = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtons: [["resetScale2d", "toImage"]],
};

function plotTemplate() {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const axis = { automargin: true, ticklabelstandoff: 4, gridcolor: colour("line"), zerolinecolor: colour("line-strong"), title: { standoff: 8 } };
  return {
    data: {
      bar: [{ opacity: 0.7 }],
      heatmap: [{ colorscale: [[0, colour("sunken")], [1, colour("info")]] }],
    },
    layout: {
      paper_bgcolor: colour("surface"),
      plot_bgcolor: colour("surface"),
      colorway: [colour("info")],
      font: { family: style.getPropertyValue("--sans"), size: 11, color: colour("muted") },
      margin: { t: 24, r: 8, b: 8, l: 8 },
      modebar: { bgcolor: colour("surface"), color: colour("line-strong"), activecolor: colour("text") },
      xaxis: axis,
      yaxis: axis,
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger must still scroll the page
      shapedefaults: { line: { color: colour("text"), width: 1.5, dash: "dash" } },
      annotationdefaults: { showarrow: false, xanchor: "right", yanchor: "bottom", yshift: 2, bgcolor: colour("surface"), font: { color: colour("text") } },
    },
  };
}

async function draw(figure) {
  const { data, layout } = figure.dataset.figure
    ? await (await fetch(figure.dataset.figure)).json()
    : JSON.parse(figure.querySelector("script").textContent);
  const canvas = await Plotly.newPlot(figure.querySelector(".canvas"), data, { ...layout, template: plotTemplate() }, PLOT_CONFIG);
  if (figure.dataset.figure) canvas.on("plotly_click", ({ points: [cell] }) => showThreads(data[0].meta[cell.pointIndex[0]]));
}

// Puts one process's bars under the heatmap.
async function showThreads(page) {
  const figure = await loadPart(`${page}#threads`);
  if (!figure) return location.assign(page);
  const shown = document.getElementById("threads");
  Plotly.purge(shown.querySelector(".canvas"));
  shown.replaceWith(figure);
  await draw(figure);
  figure.scrollIntoView({ block: "nearest" });
}

const drawWhenNear = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      drawWhenNear.unobserve(target);
      draw(target);
    }
  },
  { rootMargin: "600px" },
);

for (const figure of document.querySelectorAll("figure.plot")) {
  figure.dataset.figure ? drawWhenNear.observe(figure) : draw(figure);
}

for (const link of document.querySelectorAll("#balance:has([data-figure]) a[data-threads]")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    showThreads(link.getAttribute("href"));
  });
}

// Printing is always light, so it changes the scheme too.
matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const canvas of document.querySelectorAll(".js-plotly-plot")) Plotly.relayout(canvas, { template: plotTemplate() });
});
