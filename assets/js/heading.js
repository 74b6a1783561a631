// A view's heading: its question, its terms with their meanings, and its answer. See gcn_ui/heading.py.
import { element } from "./dom.js";

const question = element("h1");
const mainTerms = element("summary");
const meanings = element("dl");
const terms = element("details", { className: "gcn-terms" }, mainTerms, meanings);
const answer = element("p", { className: "gcn-answer" });
const root = element("header", { className: "gcn-heading" }, question, terms, answer);

/** Replace the answer, as a live training does while it runs. */
export function showAnswer(text) {
  answer.textContent = text;
}

/** Take the place that Python has made for the heading. Without data, view.js fills it in. */
export default function update({ data, parentElement }) {
  if (root.parentElement !== parentElement) parentElement.append(root);
  if (data.question) showHeading(data);
}

/** Show a heading as Python has described it. */
export function showHeading(data) {
  question.textContent = data.question;
  mainTerms.textContent = data.main_terms;
  mainTerms.title = data.terms_hint;
  const entries = data.terms.flatMap(([name, meaning]) => [element("dt", {}, name), element("dd", {}, meaning)]);
  meanings.replaceChildren(...entries);
  showAnswer(data.answer);
}

addEventListener("click", (event) => {
  if (!terms.contains(event.target)) terms.open = false;
});
terms.addEventListener("keydown", (event) => {
  if (event.key === "Escape") terms.open = false;
});
