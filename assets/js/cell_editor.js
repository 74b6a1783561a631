// A text field laid over one cell of a matrix. The `meta.edit` of the matrix's trace says what the cell holds.
import { send } from "./bridge.js";
import { datalist, element } from "./dom.js";

/** Open the field over the cell that Plotly reports as `point`. Leaving the field sends any change to Python. */
export function openCellEditor(container, zoom, point) {
  const { rows, columns, edit } = point.data.meta;
  const [row, column] = point.pointNumber;
  const originalText = edit.texts?.[row][column] ?? String(point.z);
  const suggestions = datalist("gcn-choices", edit.choices ?? []);
  const field = element("input", {
    className: "gcn-cell-editor",
    value: originalText,
    ariaLabel: point.data.name,
    autocomplete: "off",
  });
  if (edit.choices) field.setAttribute("list", suggestions.id);
  field.style.left = `${zoom * toPixels(point.xaxis, point.x)}px`;
  field.style.top = `${zoom * toPixels(point.yaxis, point.y)}px`;

  field.onkeydown = (event) => {
    if (event.key === "Escape") {
      field.value = originalText;
      field.blur();
    } else if (event.key === "Enter" && !event.isComposing) {
      field.blur();
    }
  };
  field.onblur = () => {
    field.onblur = null; // Removing the field would call this a second time.
    if (field.value !== originalText) {
      const { what, also = {} } = edit;
      send("cell_edit", { what, also, row: rows[row], column: columns[column], text: field.value });
    }
    field.remove();
    suggestions.remove();
  };

  container.querySelector(".gcn-cell-editor")?.blur();
  container.append(field, suggestions);
  field.focus();
  field.select();
}

/** Convert a value on one of Plotly's axes to pixels from the edge of the plot. */
function toPixels(axis, value) {
  return axis._offset + axis.l2p(value);
}
