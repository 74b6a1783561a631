// A field laid over one cell of a matrix, whose trace's `meta.edit` says what the cell is.
import { send } from "./bridge.js";
import { element } from "./dom.js";

export function typeOver(stage, zoom, { data, pointNumber: [r, c], x, y, z, xaxis, yaxis }) {
  const { rows, columns, edit } = data.meta;
  const shown = edit.texts?.[r][c] ?? String(z);
  const choices = element("datalist", { id: "gcn-choices" }, ...(edit.choices ?? []).map((name) => new Option(name)));
  const field = element("input", { className: "gcn-cell-editor", value: shown, ariaLabel: data.name, autocomplete: "off" });
  if (edit.choices) field.setAttribute("list", choices.id);
  const [left, top] = [zoom * (xaxis._offset + xaxis.l2p(x)), zoom * (yaxis._offset + yaxis.l2p(y))];
  field.style.cssText = `left: ${left}px; top: ${top}px`;
  field.onkeydown = ({ key, isComposing }) => {
    if (key === "Escape") field.value = shown;
    if (key === "Escape" || (key === "Enter" && !isComposing)) field.blur();
  };
  field.onblur = () => {
    field.onblur = null;
    const { what, also = {} } = edit;
    if (field.value !== shown) send("entry", { what, also, row: rows[r], column: columns[c], text: field.value });
    field.remove();
    choices.remove();
  };
  stage.querySelector(".gcn-cell-editor")?.blur();
  stage.append(field, choices);
  field.focus();
  field.select();
}
