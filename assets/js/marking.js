// Marks a reply by comparing it with the ranges, mistakes and hints that Python has prepared. The form of those
// is described in gcn_core/lessons/questions/prepared_keys.py, and the rules in marking.py beside it.
// An exported course includes this file. See player.js for the rules that follow from that.
import { _ } from "./i18n.js";
import { joinSentences } from "./sentences.js";
import { ReplyFormError, readMatrix } from "./typed_matrices.js";
import { ENOUGH_DIGITS } from "./typed_numbers.js";
import { readNodes, readNumbers } from "./typed_replies.js";

/** The values that round to a number with two decimals, or are cut to it, lie within less than this. */
const TWO_DECIMALS_RANGE = 0.02;

/** Return `{ isRight, feedback }` for a reply, which is text or, for a question about nodes, a list of names. */
export function judgeReply(key, reply) {
  if (key.kind === "number") return judgeNumber(key, reply);
  if (key.kind === "matrix") return judgeMatrix(key, reply);
  if (key.kind === "node" || key.kind === "nodes") return judgeNodes(key, reply);
  return judgeChoice(key, [reply]);
}

function acceptReply(key) {
  return { isRight: true, feedback: key.explanation };
}

function rejectReply(feedback) {
  return { isRight: false, feedback };
}

/** Look up the verdict on a set of names, in whatever order they are given. */
function judgeChoice(key, chosen) {
  const isChosen = ({ names }) => names.length === chosen.length && names.every((name) => chosen.includes(name));
  const choice = key.choices.find(isChosen);
  return choice ? { isRight: choice.isRight, feedback: choice.feedback } : rejectReply(key.hint);
}

function judgeNodes(key, reply) {
  const nodes = Array.isArray(reply) ? reply : readNodes(reply, key.names);
  if (!nodes.length && reply.length) return rejectReply(_("No node has that name."));
  if (key.kind === "nodes" || !nodes.length) return judgeChoice(key, nodes);
  // Where several nodes tie, the student may name more than one, and then each must be right.
  const verdicts = [...nodes].sort().map((node) => judgeChoice(key, [node]));
  return verdicts.find((verdict) => !verdict.isRight) ?? verdicts[0];
}

function isWithin(value, [low, high]) {
  return low <= value && value <= high;
}

function isExactly(number, target) {
  return !number.hasEllipsis && isWithin(number.value, target.exact);
}

/** Return whether the target could be written as the typed number, however few digits that has. */
function isConsistent(number, target) {
  return isExactly(number, target) || isWithin(target.value, [number.low, number.high]);
}

/** Return whether the typed number is the target: exactly, or rounded or cut off with enough digits. */
function isMatch(number, target) {
  if (isExactly(number, target)) return true;
  if (number.isExpression && !isWithin(number.value, target.expression)) return false;
  return number.digits >= ENOUGH_DIGITS && isConsistent(number, target);
}

/** Return "right", "ambiguous" (it could be a rounded mistake too), "close" or "wrong". */
function gradeNumber(number, { answers, mistakes, near }) {
  if (answers.some((answer) => isExactly(number, answer))) return "right";
  const mayBeRight = answers.some((answer) => isConsistent(number, answer));
  const mayBeMistaken = mistakes.some((mistake) => mistake.isDistinct && isConsistent(number, mistake));
  if (mayBeRight && mayBeMistaken) return "ambiguous";
  if (answers.some((answer) => isMatch(number, answer))) return "right";
  const isNear = near && (mayBeRight || (near[0] < number.value && number.value < near[1]));
  return number.digits && isNear ? "close" : "wrong";
}

function judgeNumber(key, reply) {
  const numbers = readNumbers(reply, key.node);
  if (!numbers.length) return rejectReply(_("That is not a number. Type one such as 3, 0.25, 1/3 or 1/sqrt(8)."));

  // In a chain such as 23/18 ≈ 1.3, one side must be right, and no side may contradict it.
  const { entry } = key;
  const contradicting = numbers.filter((number) => !entry.answers.some((answer) => isConsistent(number, answer)));
  const hasRightSide = numbers.some((number) => gradeNumber(number, entry) === "right");
  if (hasRightSide && !contradicting.length) return acceptReply(key);

  const number = contradicting.at(-1) ?? numbers.at(-1);
  const grade = gradeNumber(number, entry);
  if (grade === "ambiguous") {
    return rejectReply(
      _("With so few digits, that could be the answer or a common mistake. Give more digits, or a fraction."),
    );
  }
  let mistake = entry.mistakes.findIndex((target) => isExactly(number, target));
  if (mistake < 0) mistake = entry.mistakes.findIndex((target) => target.isDistinct && isMatch(number, target));
  if (mistake >= 0) return rejectReply(key.mistakeHints[mistake]);
  return rejectReply(grade === "close" ? _("Close. Give at least two correct digits, or a fraction.") : key.hint);
}

/** Grade an entry of a matrix. Students round them all alike, so two decimals are enough for 0.09 too. */
function gradeEntry(number, entry) {
  const grade = gradeNumber(number, entry);
  const hasTwoDecimals = !number.isExpression && number.high - number.low < TWO_DECIMALS_RANGE;
  return grade === "close" && hasTwoDecimals && isConsistent(number, entry.answers[0]) ? "right" : grade;
}

function judgeMatrix(key, reply) {
  let typed;
  try {
    typed = readMatrix(reply, key.rowNames, key.entries[0].length, new Map(key.labelRows));
  } catch (error) {
    if (error instanceof ReplyFormError) return rejectReply(error.message);
    throw error;
  }
  const cells = typed.flatMap((numbers, row) =>
    numbers.map((number, column) => {
      const entry = key.entries[row][column];
      return { number, entry, grade: gradeEntry(number, entry), row: key.rowNames[row], place: column + 1 };
    }),
  );
  const wrongCells = cells.filter(({ grade }) => grade === "close" || grade === "wrong");
  if (wrongCells.length) return rejectReply(describeWrongCells(key, cells, wrongCells));

  const ambiguous = cells.find(({ grade }) => grade === "ambiguous");
  if (!ambiguous) return acceptReply(key);
  return rejectReply(
    _(
      "In row {row}, column {place}, so few digits could be the answer or a common mistake. Give more digits, or fractions.",
      ambiguous,
    ),
  );
}

function describeWrongCells(key, cells, wrongCells) {
  // Python has chosen each count's plural form, and left the holes for the row and the place.
  const template = key.wrongCounts[wrongCells.length - 1];
  const where = _(template, wrongCells[0]);
  if (wrongCells.every(({ grade }) => grade === "close")) {
    return joinSentences(where, _("Close. Give at least two correct digits, or a fraction."));
  }
  const hintFor = (some) =>
    key.mistakeHints.find((hint, index) => some.every(({ number, entry }) => isMatch(number, entry.mistakes[index])));
  const hintForWhole = hintFor(cells);
  if (hintForWhole !== undefined) return hintForWhole;
  // One entry alone could match a mistake by chance.
  const hint = wrongCells.length > 1 ? hintFor(wrongCells) : undefined;
  return joinSentences(where, hint ?? key.hint);
}
