// Presents a deck that has been exported as one HTML file.
// Only exported pages use this file. See player.js for the rules that follow from that.
import { button, element, hasModifierKey } from "./dom.js";
import { _ } from "./i18n.js";
import { Player, tracesAt } from "./player.js";

const SLIDE_WIDTH = 1280;
const SLIDE_HEIGHT = 720;
const DEFAULT_FONT_SIZE = 16;

/** Show the slides, starting with the one whose number follows # in the address. */
export function startSlideshow(slides) {
  const slideshow = new Slideshow(slides);
  addEventListener("keydown", (event) => slideshow.onKeyDown(event));
  addEventListener("hashchange", () => slideshow.goToSlideInAddress());
  addEventListener("resize", () => slideshow.fitToWindow());
  document.body.append(slideshow.element);
  slideshow.fitToWindow();
  slideshow.goToSlideInAddress();
}

class Slideshow {
  constructor(slides) {
    this.slides = slides;
    this.index = -1;
    this.figures = [];

    this.page = element("div");
    this.notes = element("aside", { hidden: true });
    this.counter = element("span");
    this.notesButton = button(_("Notes"), () => this.toggleNotes(), "N");
    const fullScreenButton = button(_("Full screen"), toggleFullScreen, "F");
    const backButton = button("‹", () => this.goTo(this.index - 1), _("Back"));
    const nextButton = button("›", () => this.step(1), _("Next"));
    const navigation = element("nav", {}, this.notesButton, fullScreenButton, backButton, this.counter, nextButton);
    this.element = element("main", {}, this.page, this.notes, navigation);

    const forward = () => this.step(1);
    const back = () => this.step(-1);
    this.keyActions = {
      ArrowRight: forward,
      ArrowDown: forward,
      PageDown: forward,
      " ": forward,
      ArrowLeft: back,
      ArrowUp: back,
      PageUp: back,
      Home: () => this.goTo(0),
      End: () => this.goTo(slides.length - 1),
      n: () => this.toggleNotes(),
      f: toggleFullScreen,
    };
  }

  goTo(index) {
    const slide = this.slides[index];
    if (!slide || index === this.index) return;
    this.index = index;
    this.showBoxes(slide.boxes);
    this.notes.textContent = slide.notes;
    this.notesButton.hidden = !slide.notes;
    if (!slide.notes) this.notes.hidden = true;
    this.counter.textContent = `${index + 1} / ${this.slides.length}`;
    history.replaceState(null, "", `#${index + 1}`);
  }

  showBoxes(boxes) {
    for (const figure of this.figures) figure.destroy();
    this.figures = [];
    const boxElements = boxes.map(createBoxElement);
    this.page.replaceChildren(...boxElements);
    boxes.forEach((box, i) => {
      if (!box.figure) return;
      // If a figure has a caption for each frame, those are in the box that follows it.
      const captions = boxes[i + 1]?.captions;
      const showCaption = (frame) => {
        if (captions) boxElements[i + 1].textContent = captions[frame];
      };
      this.figures.push(new SlideFigure(box, boxElements[i], showCaption));
    });
    for (const figure of this.figures) figure.paint();
  }

  goToSlideInAddress() {
    const index = Number(location.hash.slice(1)) - 1;
    this.goTo(this.slides[index] ? index : 0);
  }

  /** Step an animation on this slide if one has further to go, and otherwise turn to another slide. */
  step(direction) {
    for (const figure of this.figures) {
      if (figure.playsInTalk && figure.player.step(direction)) return;
    }
    this.goTo(this.index + direction);
  }

  toggleNotes() {
    if (this.notes.textContent) this.notes.hidden = !this.notes.hidden;
  }

  fitToWindow() {
    const scale = Math.min(innerWidth / SLIDE_WIDTH, innerHeight / SLIDE_HEIGHT);
    this.element.style.transform = `scale(${scale})`;
  }

  onKeyDown(event) {
    const action = this.keyActions[event.key];
    if (!action || hasModifierKey(event)) return;
    const pressesButton = event.key === " " && event.target.closest("button");
    if (pressesButton) return;
    event.preventDefault();
    action();
  }
}

/** A Plotly figure on a slide, with its player. */
class SlideFigure {
  constructor(box, container, showCaption) {
    this.figure = box.figure;
    this.playsInTalk = box.plays;
    this.container = container;
    this.showCaption = showCaption;
    this.plot = element("div", { className: "plot" });
    this.plot.style.transform = `scale(${box.width / box.figure.layout.width})`;
    const reportNothing = () => {};
    this.player = new Player(() => this.paint(), reportNothing);
    container.append(this.plot, this.player.element);
    // The cue is unique, so the figure opens at its own frame every time that its slide is shown.
    this.player.load(box.figure, { cue: Symbol(), frame: box.frame });
  }

  paint() {
    if (!this.container.isConnected) return;
    const traces = tracesAt(this.figure, this.player.position);
    const layout = { ...structuredClone(this.figure.layout), uirevision: "kept" };
    Plotly.react(this.plot, traces, layout, { displayModeBar: false, showTips: false });
    if (this.figure.frames.length) this.showCaption(Math.round(this.player.position));
  }

  destroy() {
    this.player.pause();
    Plotly.purge(this.plot);
  }
}

function createBoxElement({ role, x, y, width, height, text, html, size, bold, colour, image }) {
  let box;
  if (image) box = element("img", { src: image, alt: text });
  // Python has built this HTML, and has escaped all of the author's text in it.
  else if (html) box = element("div", { innerHTML: html });
  else box = element(role === "title" ? "h1" : "div", { textContent: text });
  box.className = `box ${role}`;
  Object.assign(box.style, {
    left: `${x}px`,
    top: `${y}px`,
    width: `${width}px`,
    height: `${height}px`,
    fontSize: `${size || DEFAULT_FONT_SIZE}px`,
    fontWeight: bold ? 700 : 400,
    color: colour,
  });
  return box;
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
}
