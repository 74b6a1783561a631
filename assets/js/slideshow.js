// Exported slides. The page has this file inside it, after those that it imports, and without the imports.
import { button, element } from "./dom.js";
import { Player, tracesAt } from "./player.js";
import { _ } from "./i18n.js";

const STEPS = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };

function figure(box, holder, caption) {
  const { figure } = box;
  const plot = element("div", { className: "plot" });
  plot.style.transform = `scale(${box.width / figure.layout.width})`;
  function paint() {
    if (!holder.isConnected) return;
    const layout = { ...structuredClone(figure.layout), uirevision: "kept" };
    Plotly.react(plot, tracesAt(figure, player.position), layout, { displayModeBar: false, showTips: false });
    if (figure.frames.length) caption(Math.round(player.position));
  }
  const player = new Player(paint, () => {});
  holder.append(plot, player.element);
  player.load(figure, { cue: Symbol(), frame: box.frame });
  return { player, paint, plot, plays: box.plays };
}

export function startSlideshow(slides) {
  const [page, notes, number] = [element("div"), element("aside", { hidden: true }), element("span")];
  const toggleNotes = () => (notes.hidden = !notes.hidden || !notes.textContent);
  const fill = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  const [back, next] = [button("‹", () => go(at - 1), _("Back")), button("›", () => step(1), _("Next"))];
  const noted = button(_("Notes"), toggleNotes, "N");
  const main = element("main", {}, page, notes, element("nav", {}, noted, button(_("Full screen"), fill, "F"), back, number, next));
  let [at, figures] = [-1, []];

  function go(wanted) {
    if (!slides[wanted] || wanted === at) return;
    at = wanted;
    figures.forEach(({ player, plot }) => (player.pause(), Plotly.purge(plot)));
    figures = [];
    const { boxes } = slides[at];
    const holders = boxes.map(({ role, x, y, width, height, text, size, bold, colour, image }) => {
      const tag = image ? "img" : role === "title" ? "h1" : "div";
      const holder = element(tag, { className: `box ${role}`, ...(image ? { src: image, alt: text } : { textContent: text }) });
      holder.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; font-size: ${size || 16}px;
        font-weight: ${bold ? 700 : 400}; color: ${colour}`;
      return holder;
    });
    page.replaceChildren(...holders);
    boxes.forEach((box, i) => {
      const caption = (frame) => boxes[i + 1]?.captions && (holders[i + 1].textContent = boxes[i + 1].captions[frame]);
      if (box.figure) figures.push(figure(box, holders[i], caption));
    });
    figures.forEach(({ paint }) => paint());
    notes.textContent = slides[at].notes;
    noted.hidden = !notes.textContent;
    notes.hidden ||= noted.hidden;
    number.textContent = `${at + 1} / ${slides.length}`;
    history.replaceState(null, "", `#${at + 1}`);
  }

  const step = (by) => figures.some(({ player, plays }) => plays && player.step(by)) || go(at + by);
  const follow = () => go(slides[location.hash.slice(1) - 1] ? location.hash.slice(1) - 1 : 0);
  const fit = () => (main.style.transform = `scale(${Math.min(innerWidth / 1280, innerHeight / 720)})`);
  const keys = { Home: () => go(0), End: () => go(slides.length - 1), n: toggleNotes, f: fill };
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in STEPS || event.key in keys)) return;
    if (event.key === " " && event.target.closest("button")) return;
    event.preventDefault();
    event.key in STEPS ? step(STEPS[event.key]) : keys[event.key]();
  });
  addEventListener("hashchange", follow);
  addEventListener("resize", fit);
  document.body.append(main);
  fit();
  follow();
}
