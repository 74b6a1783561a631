// Draws the figures of a view in a notebook. Its text is in the HTML already: see templates/view.html.jinja.
// A notebook's output includes this file. See player.js for the rules that follow from that.
import { loadSharedPlotly, providePlotly } from "./notebook_plotly.js";
import { Plot } from "./plot.js";

/** A figure is drawn once it is this close to the window. */
const DRAWING_MARGIN = "300px";

/** Start each view that is new on the page. A view has no id, because a user can copy a cell with its output. */
export function startViews(darkColours) {
  for (const root of document.querySelectorAll(".gcn-notebook:not([data-started])")) {
    root.dataset.started = "";
    providePlotly(root.querySelector("script.gcn-plotly")?.textContent);
    startView(root, darkColours);
  }
}

function startView(root, darkColours) {
  const currentColours = () => ("dark" in root.dataset ? darkColours : {});
  const drawers = [...root.querySelectorAll("figure")].map((figure) => startFigure(figure, currentColours));

  function followTheme() {
    if (!root.isConnected) return;
    root.toggleAttribute("data-dark", hasLightText(root.parentElement));
    for (const draw of drawers) draw();
  }
  // JupyterLab and VS Code mark a new theme on the body. A cell that is out of sight may miss that.
  const themeObserver = new MutationObserver(followTheme);
  new IntersectionObserver((entries) => {
    themeObserver.disconnect();
    if (!entries.at(-1).isIntersecting) return;
    themeObserver.observe(document.body, { attributes: true });
    followTheme();
  }).observe(root);
  followTheme();
  loadSharedPlotly().then(() => root.querySelector(".gcn-waiting")?.remove());
}

/** Put a plot into a `figure` element, and return the function that draws it. */
function startFigure(figure, currentColours) {
  const data = {
    json: figure.querySelector("script").textContent,
    title: figure.dataset.title,
    caption: figure.querySelector("figcaption").textContent,
    height: Number(figure.dataset.height),
    frame: Number(figure.dataset.frame),
    setting: figure.dataset.name,
    cue: "",
  };
  const plot = new Plot(loadSharedPlotly, () => {});
  figure.prepend(...plot.elements);

  // Plotly is slow, so a figure is first drawn when the user scrolls to it.
  let hasBeenSeen = false;
  function draw() {
    const width = figure.clientWidth;
    if (!width) return;
    const zoom = Math.min(1, width / Number(figure.dataset.width));
    plot.draw(data, { width, zoom, colours: currentColours(), scope: "notebook" }, hasBeenSeen);
  }
  function drawIfSeen(entries) {
    hasBeenSeen ||= entries.some((entry) => entry.isIntersecting);
    draw();
  }
  new IntersectionObserver(drawIfSeen, { rootMargin: DRAWING_MARGIN }).observe(figure);
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(figure);
  return draw;
}

/** Every notebook program names its themes in its own way, but a dark one always has light text. */
function hasLightText(host) {
  const [red, green, blue] = getComputedStyle(host).color.match(/[\d.]+/g).map(Number);
  return red + green + blue > 3 * 128;
}
