// A view's formula. view.js sets it together with the figures, so that they always belong to each other.
// It is typeset by Streamlit's copy of rehype-katex, whose style sheet and fonts are on the page already.
import { element } from "./dom.js";
import { importStreamlitScript } from "./streamlit.js";

const HTML_NAMESPACE = "http://www.w3.org/1999/xhtml";
/** A rehype tree has other names for these attributes. */
const ATTRIBUTE_NAMES = { className: "class", ariaHidden: "aria-hidden", strokeWidth: "stroke-width" };

export const formulaElement = element("div", { className: "gcn-equations", hidden: true });
let shownLatex = "";
let rehypeKatex = null;

/** Show this LaTeX. `katexScript` is the file name of rehype-katex. */
export async function showFormula(latex, katexScript) {
  if (latex === shownLatex) return;
  shownLatex = latex;
  formulaElement.hidden = !latex;
  if (!latex) {
    formulaElement.replaceChildren();
    return;
  }
  try {
    rehypeKatex ??= (await importStreamlitScript(katexScript)).default;
  } catch {
    shownLatex = null; // The server has gone, which Streamlit reports. The next view tries again.
    return;
  }
  if (latex === shownLatex) formulaElement.replaceChildren(...typeset(latex));
}

function typeset(latex) {
  const children = [{ type: "text", value: latex }];
  const formula = { type: "element", tagName: "div", properties: { className: ["math-display"] }, children };
  const tree = { type: "root", children: [formula] };
  rehypeKatex()(tree, { message: console.warn });
  return tree.children.map((node) => toDom(node, HTML_NAMESPACE));
}

function toDom(node, parentNamespace) {
  if (node.type === "text") return node.value;
  const namespace = node.properties.xmlns ?? parentNamespace;
  const result = document.createElementNS(namespace, node.tagName);
  for (const [name, value] of Object.entries(node.properties)) {
    result.setAttribute(ATTRIBUTE_NAMES[name] ?? name, Array.isArray(value) ? value.join(" ") : value);
  }
  result.append(...node.children.map((child) => toDom(child, namespace)));
  return result;
}
