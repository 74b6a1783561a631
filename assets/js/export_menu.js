// The Export menu of a view. Nothing is rendered until the user chooses a format.
import { send } from "./bridge.js";
import { button, element } from "./dom.js";
import { reserveClipboard } from "./downloads.js";
import { _ } from "./i18n.js";
import { showNotice } from "./notices.js";

/**
 * A menu in which the user chooses a figure, a size and a format. The figure without a name is the whole view.
 * Below those stand any other files that the view offers, such as a training's weights.
 */
export class ExportMenu {
  /** `getStates` returns each figure's frame, zoom and hidden traces, by the figure's name. */
  constructor(getStates) {
    this.getStates = getStates;
    this.choices = [];
    this.choicesJson = null;
    this.downloadsJson = null;

    const sizes = [new Option(_("Slide (16:9)"), "slide"), new Option(_("Paper"), "paper")];
    this.sizeSelect = element("select", { ariaLabel: _("Size") }, ...sizes);
    this.figureSelect = element("select", { ariaLabel: _("Figure"), onchange: () => this.showFormats() });
    this.formatButtons = element("div");
    this.downloadButtons = element("div", { className: "gcn-downloads", hidden: true });
    const panel = element("div", { className: "gcn-menu" }, this.figureSelect, this.sizeSelect, this.formatButtons);
    panel.append(this.downloadButtons);
    this.element = element("details", { className: "gcn-export" }, element("summary", {}, _("Export")), panel);
    this.element.onkeydown = (event) => {
      if (event.key === "Escape") this.element.open = false;
    };
  }

  /** Offer these figures, each with its `name`, `title` and `formats`. The chosen one stays chosen. */
  setFigures(figures) {
    this.choices = figures.map(({ name, title, formats }) => ({ name, title, formats }));
    const choicesJson = JSON.stringify(this.choices);
    if (choicesJson === this.choicesJson) return;
    this.choicesJson = choicesJson;
    // A choice of the whole view is not carried over, because it hides most formats.
    const chosenName = this.figureSelect.value || null;
    const options = this.choices.map(({ name, title }) => {
      return element("option", { text: title, value: name, selected: name === chosenName });
    });
    this.figureSelect.replaceChildren(...options);
    this.showFormats();
  }

  /** Offer these files, each with its `filename`, `label` and `hint`, and whether it is `ready`. */
  setDownloads(downloads = []) {
    const downloadsJson = JSON.stringify(downloads);
    if (downloadsJson === this.downloadsJson) return;
    this.downloadsJson = downloadsJson;
    const buttons = downloads.map(({ filename, label, hint, ready }) => {
      const downloadButton = button(label, () => this.download(filename), hint);
      downloadButton.disabled = !ready;
      return downloadButton;
    });
    this.downloadButtons.replaceChildren(...buttons);
    this.downloadButtons.hidden = buttons.length === 0;
  }

  download(filename) {
    this.element.open = false;
    send("download", { filename });
  }

  showFormats() {
    const formats = this.choices[this.figureSelect.selectedIndex]?.formats ?? {};
    const buttons = Object.entries(formats).map(([format, label]) => button(label, () => this.save(format, label)));
    const copyButton = button(_("Copy"), () => this.copy(), _("Copy the figure to the clipboard as a picture"));
    this.formatButtons.replaceChildren(...buttons, copyButton);
    const isWholeView = this.figureSelect.value === "";
    this.sizeSelect.hidden = isWholeView;
  }

  save(format, label) {
    this.requestExport({ format, copy: false }, _("Making the {format} file…", { format: label }));
  }

  copy() {
    reserveClipboard();
    this.requestExport({ format: "png", copy: true }, _("Copying…"));
  }

  requestExport({ format, copy }, notice) {
    this.element.open = false;
    showNotice(notice, { seconds: 120 });
    const size = this.sizeSelect.value;
    const chart = this.figureSelect.value;
    send("export", { format, copy, size, chart, states: this.getStates() });
  }
}

// A click outside an open menu closes it.
addEventListener("pointerdown", ({ target }) => {
  for (const menu of document.querySelectorAll(".gcn-export[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
});
