// The fields under the canvas, which edit the selected node or edge.
import { button, datalist, element } from "./dom.js";
import { _ } from "./i18n.js";
import { showNotice } from "./notices.js";

/**
 * Return the controls for a node.
 * `getGraph` returns the canvas's latest graph, and `sendStroke` sends an edit to Python.
 */
export function nodeControls(node, getGraph, sendStroke) {
  // The controls outlive a renaming, so they keep track of the name themselves.
  let name = node.name;
  const setValues = (values) => sendStroke({ do: "set", node: name, values });

  function rename(input) {
    const newName = input.value.trim();
    const isTaken = newName !== name && getGraph().nodes.some((other) => other.name === newName);
    if (!newName || isTaken) {
      // As an error, it would be taken down by the answer to an earlier edit that is still on its way.
      showNotice(_("Every node needs a name of its own."));
      input.value = name;
      return;
    }
    setValues({ name: newName });
    name = newName;
  }

  const setClass = (input) => setValues({ class: input.value });
  const setSplit = (input) => setValues({ split: input.checked ? "train" : "" });
  const addLoop = () => sendStroke({ do: "add-edge", source: name, target: name });

  const splitHint = _("Makes this a training node, whose label a model learns from.");
  const classes = datalist("gcn-classes", getGraph().classes);
  const classField = labelledInput(_("Class"), { value: node.class }, setClass);
  classField.lastChild.setAttribute("list", classes.id);
  return [
    labelledInput(_("Name"), { value: node.name }, rename),
    classField,
    classes,
    labelledInput(_("Training"), { type: "checkbox", checked: node.split === "train", title: splitHint }, setSplit),
    button(_("Self-loop"), addLoop, _("Adds an edge from this node to itself.")),
    button(_("Delete"), () => sendStroke({ do: "delete", node: name })),
  ];
}

/** Return the controls for an edge. `sendStroke` sends an edit to Python. */
export function edgeControls({ source, target, weight }, isDirected, sendStroke) {
  const setWeight = (input) => sendStroke({ do: "set", source, target, values: { weight: Number(input.value) } });
  const connector = isDirected ? "→" : "–";
  return [
    element("span", {}, `${source} ${connector} ${target}`),
    labelledInput(_("Weight"), { type: "number", step: "any", min: 0, value: weight }, setWeight),
    button(_("Delete"), () => sendStroke({ do: "delete", source, target })),
  ];
}

function labelledInput(label, properties, onChange) {
  // The tooltip shows a value that is too long for the narrow field.
  const input = element("input", { title: properties.value ?? "", ...properties });
  input.onchange = () => onChange(input);
  return element("label", {}, label, input);
}
