// The fields under the canvas for the selected node or edge.
import { notify } from "./notices.js";
import { button, element } from "./dom.js";
import { _ } from "./i18n.js";

/** `selection` names the thing as a stroke does, `item` is its row, `graph` gives the latest, and `act` sends a stroke. */
export function inspector(selection, item, graph, act) {
  let target = selection;

  function field(label, key, properties, read = (input) => input.value) {
    const input = element("input", { title: properties.value ?? "", ...properties });
    input.onchange = () => {
      const value = read(input);
      if (value === undefined) return;
      act({ do: "set", ...target, values: { [key]: value } });
      if (key === "name") target = { node: value };
    };
    return element("label", {}, label, input);
  }

  function freeName(input) {
    const name = input.value.trim();
    const isTaken = name !== target.node && graph().nodes.some((node) => node.name === name);
    if (name && !isTaken) return name;
    notify(_("Every node needs a name of its own."));
    input.value = target.node;
  }

  const remove = button(_("Delete"), () => act({ do: "delete", ...target }));
  if (selection.node === undefined) {
    const ends = element("span", {}, `${item.source} ${graph().directed ? "→" : "–"} ${item.target}`);
    const weight = { type: "number", step: "any", min: 0, value: item.weight };
    return [ends, field(_("Weight"), "weight", weight, (input) => Number(input.value)), remove];
  }
  const classes = element("datalist", { id: "gcn-classes" }, ...graph().classes.map((name) => new Option(name)));
  const label = field(_("Class"), "class", { value: item.class });
  label.lastChild.setAttribute("list", classes.id);
  const trains = { type: "checkbox", checked: item.split === "train" };
  return [
    field(_("Name"), "name", { value: item.name }, freeName),
    label,
    classes,
    field(_("Trains"), "split", trains, (input) => (input.checked ? "train" : "")),
    button(_("Loop"), () => act({ do: "add-edge", source: target.node, target: target.node }), _("Join it to itself")),
    remove,
  ];
}
