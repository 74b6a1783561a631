// Reads a typed number, or some nodes' names, out of the words, labels and brackets around them. It is the
// browser's twin of gcn_core/lessons/questions/replies.py. See typed_numbers.js.
import { parseNumber, toHalfWidth } from "./typed_numbers.js";

/** A longer reply is not read at all. One that is a single number must be shorter still. */
export const MAX_REPLY_LENGTH = 5000;
const MAX_NUMBER_REPLY_LENGTH = 300;

/** In JavaScript, `\w` and `\b` know only English letters. These are parts of patterns that know all. */
export const WORD_CHARACTERS = String.raw`\p{L}\p{N}_`;
export const WORD_START = String.raw`[\p{L}\p{Nl}\p{No}_]`;

/** Return the source of a pattern that matches the word only where it stands by itself. */
export function wholeWord(word) {
  return `(?<![${WORD_CHARACTERS}])${word}(?![${WORD_CHARACTERS}])`;
}

/** These words may introduce any answer. Each pattern here covers English and Chinese. */
const INTRODUCTION = "answer|result|the|it's|it’s|it|is|答案|结果|答|就是|是|为";
const BEFORE_NUMBER =
  `${INTRODUCTION}|about|approximately|approx\\.?|around|roughly|at|layer|大约|大概|约|等于|共|有|第` +
  "|(?:converges|tends|goes) to|approaches|limit|趋近?于|收敛[于到]|极限";
const AFTER_NUMBER = "nodes?|entries|entry|neighbou?rs?|layers?|个|节点|元素|邻居|层|项|左右";
const QUOTES = "\"'“”‘’`";
/** Matches the words and punctuation that may stand before or after a number. */
const AROUND_NUMBER = new RegExp(
  `^(?:(?:${BEFORE_NUMBER})|[\\s~:$${QUOTES}【])+|(?:(?:${AFTER_NUMBER})[.。]?|[\\s;!?$${QUOTES}】])+$`,
  "gi",
);
/** Matches the signs and words that stand between the two sides of an equation. */
const EQUALS = new RegExp(`~?=+|[≈≃≅]|\\\\approx|: |${wholeWord("(?:is|gets)")}|约?等于|(?<![不约])[是为]`, "u");
/** Matches a remark on the rounding at the end, such as "(3 d.p.)" or "to 2 decimal places". */
const ROUNDING_REMARK =
  /[ ,(]+(?:to )?\d ?(?:d\.? ?p|s\.? ?f|decimal places|significant (?:figures|digits))\.?\)?$/i;
/** Matches a decimal in brackets at the end, as in "23/18 (≈1.28)". Its group is what the brackets hold. */
const BRACKETED_EQUAL = /\(([=≈≃≅][^()]*)\)$/;
/** A colon ends a label that starts with a letter. Between two numbers it could be a ratio. */
const LABEL_WITH_COLON = new RegExp(`^(${WORD_START}[^:=]*):`, "u");
/** Matches a name for what is asked, such as x, node B, h′_B or Â[1, 2]. */
const NUMBER_LABEL = new RegExp(
  `^[\\\\(]?${WORD_START}[${WORD_CHARACTERS}\\s'′’^,()\\[\\]{}\\\\\\u0300-\\u036f]*$`,
  "u",
);
const NEGATION = new RegExp(`${wholeWord("not?")}|不`, "u");

/** Matches the words and punctuation that may stand around and between the names of nodes. */
const AROUND_NAMES = new RegExp(
  `^(?:nodes?|vertex|vertices|(?:and|are|${INTRODUCTION})(?![a-z])|[节结顶]?点|号|以及|还有|[和与及跟是为]` +
    `|答案|[\\s,;、&+:=#()\\[\\]{}【】「」${QUOTES}]|[.。!?]+$)`,
  "i",
);
/** Matches a letter or digit that is followed by another, so that a word or a number goes on. */
const INSIDE_WORD = /^[a-zA-Z\d]{2}$/;

/**
 * Return the one number of `B = 4`, or both of `1/√8 ≈ 0.35`, or none if that is not understood.
 * `node` is the node that is asked about, whose name is a label even if it looks like a number.
 */
export function readNumbers(reply, node) {
  if (reply.length > MAX_NUMBER_REPLY_LENGTH) return [];
  const text = toHalfWidth(reply)
    .trim()
    .replace(LABEL_WITH_COLON, "$1=")
    .replace(ROUNDING_REMARK, "")
    .replace(BRACKETED_EQUAL, "$1");
  const sides = text.split(EQUALS).map((side) => side.trim()).filter(Boolean);
  if (sides.length > 1 && sides[0] === node) sides.shift();
  const numbers = [];
  for (const side of sides) {
    const number = parseNumber(side.replace(AROUND_NUMBER, ""));
    const isLabel = NUMBER_LABEL.test(side) && !NEGATION.test(side);
    if (number) numbers.push(number);
    else if (numbers.length || !isLabel) return []; // Labels may stand only before the first number.
  }
  return numbers;
}

/** Return the nodes that the reply names, without repeats, or none if a part of it is not the name of a node. */
export function readNodes(reply, names) {
  if (names.includes(reply)) return [reply];
  if (reply.length > MAX_REPLY_LENGTH) return [];
  const nodes = new Set();
  let rest = reply.normalize("NFKC").trim();
  while (rest) {
    const name = leadingName(rest, names);
    const length = name?.normalize("NFKC").length ?? AROUND_NAMES.exec(rest)?.[0].length;
    if (!length) return [];
    if (name) nodes.add(name);
    rest = rest.slice(length);
  }
  return [...nodes];
}

/** Return the longest name with which the text starts. Case matters only if a name matches exactly. */
function leadingName(text, names) {
  const spell = (name) => name.normalize("NFKC");
  const lengths = [...new Set(names.map((name) => spell(name).length))].filter(Boolean);
  for (const length of lengths.sort((one, other) => other - one)) {
    const start = text.slice(0, length);
    if (INSIDE_WORD.test(start.at(-1) + text.slice(length, length + 1))) continue;
    let matches = names.filter((name) => spell(name) === start);
    if (!matches.length) matches = names.filter((name) => spell(name).toLowerCase() === start.toLowerCase());
    if (matches.length === 1) return matches[0];
  }
  return null;
}
