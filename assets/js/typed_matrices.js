// Reads a typed matrix: as lines of numbers, or as MATLAB, Python or LaTeX write one, with any labels. It is the
// browser's twin of gcn_core/lessons/questions/matrix_replies.py. See typed_numbers.js.
import { _ } from "./i18n.js";
import { joinSentences, shortenText } from "./sentences.js";
import { parseNumber, rewrite, toHalfWidth } from "./typed_numbers.js";
import { MAX_REPLY_LENGTH, WORD_CHARACTERS, WORD_START, wholeWord } from "./typed_replies.js";

/** Says what is wrong with the form of a reply, in words for the student. */
export class ReplyFormError extends Error {}

/** Each pattern is rewritten in turn, until only labels, entries, commas, semicolons and brackets are left. */
const MATRIX_REWRITES = [
  // Line ends and spaces become plain ones.
  [/\r\n?/g, "\n"],
  [/[^\S\n]+/g, " "],
  // LaTeX's and Python's wrappers go, and LaTeX's end of a row becomes a semicolon.
  [/\\(begin|end)\{[\p{L}\p{N}_]+\}|\\left|\\right|\\hat ?|\$|\x60/gu, ""],
  [/\\\\/g, ";"],
  [new RegExp(`(?<![${WORD_CHARACTERS}])(np\\.|numpy\\.|torch\\.)?(array|tensor|matrix)(?=\\()`, "gu"), ""],
  // Other separators and brackets become the usual ones.
  [/[、&]/g, ","],
  [/\|/g, " "],
  [/\{/g, "("],
  [/\}/g, ")"],
  [/【/g, "["],
  [/】/g, "]"],
  // Spaces inside an entry go, so that the remaining ones separate entries.
  [/ ?([\/*^×·÷]) ?/g, "$1"],
  [/(√|sqrt|根号|[-−]) (?=\S)/g, "$1"],
  [/ (?=%|\.\.\.)/g, ""],
  // A word that joins two matrices goes.
  [new RegExp(`(?<=[\\])\\d])[ ,;\\n]*(?:${wholeWord("and")}|以及|[和与及])`, "gu"), "\n"],
  // A full stop after the last bracket ends the sentence, and goes.
  [/(?<=[\])])[.。]\s*$/g, ""],
];
const LABEL_WORDS = "new|row|node|answer|hat|节点|答案|新的?|第|行";
/** Matches a label such as "new W0 =" or "row 1:". Its one group is the label without the sign after it. */
const MATRIX_LABEL = new RegExp(
  `((?:(?:${LABEL_WORDS}) ?){0,3}` + // Words may stand before the name,
    `(?:(?<![${WORD_CHARACTERS}.])${WORD_START}[^\\s=≈←:,;\\[\\]]{0,30}` + // which is a word
    "|(?<![\\d.])\\d+(?= ?行? ?:))" + // or a row's number,
    `(?: ?(?:${LABEL_WORDS})){0,3})` + // and after it.
    " ?(?::=?|[=≈←]|<-|(?= ?\\[))",
  "iu",
);
const LABEL_FILLING = new RegExp(`${LABEL_WORDS}|[^\\p{L}\\p{N}]`, "gu");
const OPERAND_NEIGHBOUR = new RegExp(`[${WORD_CHARACTERS}/*^×·÷√+−-]`, "u");
/** These ways to split a row are tried in turn. */
const ENTRY_SEPARATORS = [
  /[, ]+/, // Any comma or space separates.
  /,? [, ]*/, // A space is needed, so that entries can have decimal commas.
  / ?, ?/, // A comma is needed, so that entries can have spaces inside.
];

/**
 * Return the typed matrix row by row, or throw a `ReplyFormError`.
 * `labelRows` maps each name that may label a part of the reply to the row at which that part starts.
 */
export function readMatrix(reply, rowNames, width, labelRows) {
  if (reply.length > MAX_REPLY_LENGTH) throw new ReplyFormError(_("That is too long to be this matrix."));
  const text = rewrite(toHalfWidth(reply), MATRIX_REWRITES);
  const height = rowNames.length;
  let lines = joinParts(splitIntoParts(text, width, labelRows), labelRows);
  if (lines.length === 1) lines = cutIntoRows(lines[0], height, width);
  if (lines.length !== height) {
    const counts = { rows: height, n: lines.length };
    throw new ReplyFormError(
      _("The number of rows should be {rows}, but you typed {n}. Put each row on its own line.", counts),
    );
  }
  return withoutRowNames(lines, rowNames, width).map((line, row) => readRow(line, rowNames[row], width));
}

/** Split the text at its labels, and drop the parts that have no rows. */
function splitIntoParts(text, width, labelRows) {
  // The pattern has one group, so labels and the texts after them alternate in the pieces.
  const pieces = ["", ...markHeadings(text, labelRows).split(MATRIX_LABEL)];
  const parts = [];
  for (let index = 0; index < pieces.length; index += 2) {
    parts.push({ label: pieces[index], lines: splitIntoLines(pieces[index + 1], width) });
  }
  return parts.filter((part) => part.lines.length);
}

/** Put an equals sign after each known label that stands on a line by itself. */
function markHeadings(text, labelRows) {
  const knownLabels = [...labelRows.keys()].map(normaliseLabel);
  const isHeading = (line) =>
    /^\p{L}[^ ]*$/u.test(line.trim()) && knownLabels.includes(normaliseLabel(line)) && !MATRIX_LABEL.test(line);
  const lines = text.split("\n").map((line) => (isHeading(line) ? line + "=" : line));
  return lines.join("\n");
}

/** Return a form of the label that is the same for W⁰, w0, W^(0) and "new W_0". */
function normaliseLabel(label) {
  const lowerCase = toHalfWidth(label).toLowerCase();
  return lowerCase.replace(LABEL_FILLING, "") || lowerCase;
}

/** Return the lines of all parts. Where labels say which rows a part holds, they decide the order. */
function joinParts(parts, labelRows) {
  if (parts.length === 1) return parts[0].lines;
  const normalisedRows = new Map([...labelRows].map(([label, row]) => [normaliseLabel(label), row]));
  const startOf = ({ label }) => labelRows.get(label) ?? normalisedRows.get(normaliseLabel(label));
  if (parts.every((part) => startOf(part) !== undefined)) parts.sort((one, other) => startOf(one) - startOf(other));

  const lines = [];
  for (const part of parts) {
    const start = startOf(part) ?? lines.length;
    if (start !== lines.length) {
      const values = { label: shortenText(part.label), wanted: start + 1, row: lines.length + 1 };
      throw new ReplyFormError(
        _("“{label}” should start at row {wanted} of the answer, but starts at row {row}.", values),
      );
    }
    lines.push(...part.lines);
  }
  return lines;
}

/** Return one line for each row. Between brackets, a long row may have been typed over several lines. */
function splitIntoLines(typed, width) {
  const text = withSquareBrackets(typed);
  const lines = splitAt(/[;\[\]\n]/, text);
  const unwrappedLines = splitAt(/[;\[\]]/, text.replaceAll("\n", " "));
  const areWholeRows = (candidates) => candidates.every((line) => splitIntoEntries(line, width).length === width);
  const isWrapped = text.includes("[") && !areWholeRows(lines) && areWholeRows(unwrappedLines);
  return isWrapped ? unwrappedLines : lines;
}

/** Cut a single line into rows if it holds all the entries, row after row. */
function cutIntoRows(line, height, width) {
  const entries = splitIntoEntries(line, height * width);
  if (entries.length !== height * width) return [line];
  return Array.from({ length: height }, (unused, row) => entries.slice(row * width, (row + 1) * width).join(", "));
}

/** Split at a pattern, strip commas and spaces from the pieces, and drop the empty ones. */
function splitAt(separator, text) {
  const pieces = text.split(separator).map((piece) => piece.replace(/^[ ,]+|[ ,]+$/g, ""));
  return pieces.filter(Boolean);
}

/** Make round brackets square where they hold several entries, as in (1, 2) but not in 1/(2√2). */
function withSquareBrackets(text) {
  const characters = text.split("");
  const openBrackets = [];
  for (let position = 0; position < text.length; position++) {
    if (text[position] === "(") openBrackets.push(position);
    if (text[position] !== ")" || !openBrackets.length) continue;
    const start = openBrackets.pop();
    if (holdsSeveralEntries(text, start, position)) {
      characters[start] = "[";
      characters[position] = "]";
    }
  }
  return characters.join("");
}

/** Return whether the round brackets at these positions enclose a list rather than part of a number. */
function holdsSeveralEntries(text, start, end) {
  const isOperand = OPERAND_NEIGHBOUR.test(text.charAt(start - 1) + text.charAt(end + 1));
  const inside = text.slice(start + 1, end).trim().replace(/ ?\+ ?/g, "+");
  return !isOperand && /[\s,;\[]/.test(inside);
}

/** Remove the row's name from the front of each line, if every line has it, as in a table. */
function withoutRowNames(lines, rowNames, width) {
  const startsWithName = (line, row) =>
    splitIntoEntries(line, width).length === width + 1 &&
    line.split(/[, ]/)[0].toLowerCase() === rowNames[row].toLowerCase();
  return lines.every(startsWithName) ? lines.map((line) => line.replace(/^[^, ]*[, ]+/, "")) : lines;
}

/** Split a line in the first way that gives exactly `width` numbers, or else in the plainest way. */
function splitIntoEntries(line, width) {
  const splits = ENTRY_SEPARATORS.map((separator) => splitAt(separator, line.replace(/ ?\+ /g, "+")));
  return splits.find((entries) => entries.length === width && entries.every(parseNumber)) ?? splits[0];
}

function readRow(line, row, width) {
  const entries = splitIntoEntries(line, width);
  if (entries.length !== width) {
    const counts = { row, all: width, n: entries.length };
    const count = _("The number of entries in row {row} should be {all}, but you typed {n}.", counts);
    throw new ReplyFormError(joinSentences(count, _("Put spaces between entries, but not inside an entry.")));
  }
  const unreadable = entries.find((entry) => !parseNumber(entry));
  if (unreadable) {
    throw new ReplyFormError(_("“{text}” in row {row} is not a number.", { text: shortenText(unreadable), row }));
  }
  return entries.map(parseNumber);
}
