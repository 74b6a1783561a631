// Reads a number as a student types it. It is the browser's twin of gcn_core/text/expressions.py, and
// tests/lessons/marking_cases.json holds both to the same cases.
// An exported course includes this file. See player.js for the rules that follow from that.

const MAX_NUMBER_LENGTH = 80;
/** A rounded decimal counts as a value only if it has at least this many significant digits. */
export const ENOUGH_DIGITS = 2;
/** These are in units of the last digit. They include a half that was rounded up, and exclude a whole unit. */
const MOST_ADDED_BY_ROUNDING = 0.500001;
const MOST_LOST_BY_CUTTING = 0.999999;

/** Each typographic sign, other bracket or Chinese numeral stands for the character below it. */
const OTHER_SPELLINGS = "−–—×·⋅∙÷⁄∕,{}[]。点负〇零一二两三四五六七八九";
const ASCII_SPELLINGS = "---****///.()()..-001223456789";

/** These patterns and their replacements are applied in order, and leave plain arithmetic. */
const NUMBER_REWRITES = [
  // Drop a full stop at the end, and the dots of 0.333…
  [/(?<=[\d)%])\.$/g, ""],
  [/(?<=\d) *(\.{2,}|⋯+)(?![\d.])/g, ""],
  // A recurring decimal has its period in brackets, as in 0.(3), or under a bar or dots.
  [/(\d+\.)\((\d+)\)/g, recurringToFraction],
  [/(\d+\.\d*?)(\d[\u0305\u0307](?:\d*\d[\u0305\u0307])*)/g, recurringToFraction],
  // Chinese has its own forms for tens, percentages and fractions, where the denominator comes first.
  [/(\d?)十(\d?)/g, (match, tens, units) => (tens || "1") + (units || "0")],
  [/百分之([\d.]+)/g, "$1%"],
  [/^(-?)(.+)分之(.+)/g, "$1($3)/($2)"],
  // Read LaTeX commands, and the other ways of writing products, roots and powers.
  [/\\left|\\right|\\(?=%)/g, ""],
  [/\\cdot|\\times|x/g, "*"],
  [/\\?(sqrt|root|根号下?)\s*/g, "√"],
  [/\\[dt]?frac(\((?:[^()]|\([^()]*\))*\))(\((?:[^()]|\([^()]*\))*\))/g, "($1/$2)"],
  [/\^/g, "**"],
  // A percentage or a power of ten becomes part of its number, which so keeps its precision.
  [/([\d.]+) *%/g, "$1e-2"],
  [/^(-?[\d.]+) *\* *10\*\*(?:(-?\d+)|\((-?\d+)\))$/g, "$1e$2$3"],
  // A mixed number such as 3 1/2 is a sum.
  [/(?<![\d.\/√*])(\d+)(?: +|又)(\d+\/\d+)/g, "($1+$2)"],
  // A root gets brackets around its argument.
  [/√\s*([\d.]+(?:e[-+]?\d+)?)/g, "√($1)"],
  // As on a blackboard, 1/2√2 and 1/√4√2 have everything after the slash in the denominator.
  [/(?:[\d.]+(?:e[-+]?\d+)?|√\([^()]*\))(?:\s*√\([^()]*\))+/g, "($&)"],
  // Write out the multiplication in 2√2 and 2(1+3).
  [/([\d.)])\s*(?=[√(])/g, "$1*"],
];
const NUMBER_TOKEN = /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|\*\*|\S/g;
const LITERAL = /^(?=\.?\d)(?<whole>\d*)\.?(?<decimals>\d*)(?:e(?<exponent>[-+]?\d+))?$/;
const ARITHMETIC = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "**": (left, right) => left ** right,
};

function recurringToFraction(match, start, markedPeriod) {
  const period = markedPeriod.replace(/\D/g, "");
  const fixedDecimals = start.split(".")[1].length;
  const denominator = "9".repeat(period.length) + "0".repeat(fixedDecimals);
  return `(${start}+${period}/${denominator})`;
}

/** Apply each `[pattern, replacement]` to the text in turn. */
export function rewrite(text, rewrites) {
  return rewrites.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);
}

/** Replace full-width characters, superscripts and fractions such as ½ with ordinary characters. */
export function toHalfWidth(text) {
  // Brackets keep the meaning of 2⁻¹, 1½ and √½, whose digits would otherwise run together.
  return text
    .replace(/[⁻⁰¹²³⁴-⁹]+/g, "^($&)")
    .replace(/(?<!\p{Nd})(\p{Nd}+)([¼-¾⅐-⅞])/gu, "($1+$2)")
    .replace(/(?<=[\/√^])[¼-¾⅐-⅞]/g, "($&)")
    .normalize("NFKC");
}

/**
 * Return a typed number with its precision, or null if the text is not a number. The result has:
 *   value          the value if every digit is taken to be exact
 *   low, high      the ends of the range of values that give this text when they are rounded or cut off
 *   digits         the significant digits of its shortest decimal, or 0 if it has no decimal
 *   isExpression   whether it contains arithmetic
 *   hasEllipsis    whether dots say that more digits follow
 */
export function parseNumber(text) {
  const ascii = [...toHalfWidth(text)].map((letter) => ASCII_SPELLINGS[OTHER_SPELLINGS.indexOf(letter)] ?? letter);
  const source = ascii.join("").toLowerCase().trim().replace(/^[=≈ ]+/, "");
  if (source.length > MAX_NUMBER_LENGTH) return null;
  const expression = TypedExpression.read(rewrite(source, NUMBER_REWRITES));
  const value = expression?.evaluate();
  if (!Number.isFinite(value)) return null;
  const precision = precisionOf(expression, value);
  if (!precision) return null;
  const hasEllipsis = /\.\d+ *(\.{2,}|⋯)/.test(source);
  return { value, ...precision, isExpression: expression.hasOperation, hasEllipsis };
}

/** Move each decimal in turn to both ends of its own range, and add up the effects on the result. */
function precisionOf(expression, value) {
  const isExact = (literal) =>
    !literal.isDecimal ||
    (expression.hasOperation && (literal.digits < ENOUGH_DIGITS || Number.isInteger(literal.value)));
  const rounded = expression.literals.filter((literal) => !isExact(literal));
  // As in 0e999, a last digit may stand for more than a number can hold.
  if (rounded.some((literal) => !Number.isFinite(literal.unit))) return null;
  let low = value;
  let high = value;
  for (const literal of rounded) {
    const roundedUpFrom = literal.value - MOST_ADDED_BY_ROUNDING * literal.unit;
    const cutOffFrom = literal.value + MOST_LOST_BY_CUTTING * literal.unit;
    const changes = [roundedUpFrom, cutOffFrom].map((end) => expression.evaluate({ literal, value: end }) - value);
    // The moved number may make the expression undefined, such as a root of something below 0.
    const defined = changes.filter(Number.isFinite);
    low += Math.min(0, ...defined);
    high += Math.max(0, ...defined);
  }
  const digits = rounded.length ? Math.min(...rounded.map((literal) => literal.digits)) : 0;
  return { low, high, digits };
}

/**
 * Arithmetic with square roots, read by recursive descent. Each part becomes a function that returns its value.
 * Its argument `moved`, if there is one, gives one `literal` another `value`.
 */
class TypedExpression {
  /** Return the expression that the whole text is, or null. */
  static read(source) {
    try {
      return new TypedExpression(source.match(NUMBER_TOKEN) ?? []);
    } catch (error) {
      if (error instanceof SyntaxError) return null;
      throw error;
    }
  }

  constructor(tokens) {
    this.tokens = tokens;
    this.literals = [];
    this.hasOperation = false;
    this.evaluate = this.readSum();
    if (this.tokens.length) throw new SyntaxError();
  }

  /** Remove and return the next token if it is one of these. */
  take(...wanted) {
    return wanted.includes(this.tokens[0]) ? this.tokens.shift() : null;
  }

  combine(left, sign, right) {
    this.hasOperation = true;
    return (moved) => {
      const operands = [left(moved), right(moved)];
      return operands.every(Number.isFinite) ? ARITHMETIC[sign](...operands) : NaN;
    };
  }

  readChain(signs, readOperand) {
    let result = readOperand();
    for (let sign = this.take(...signs); sign; sign = this.take(...signs)) {
      result = this.combine(result, sign, readOperand());
    }
    return result;
  }

  readSum() {
    return this.readChain(["+", "-"], () => this.readChain(["*", "/"], () => this.readSigned()));
  }

  readSigned() {
    const sign = this.take("+", "-");
    if (!sign) return this.readPower();
    const operand = this.readSigned();
    return sign === "+" ? operand : (moved) => -operand(moved);
  }

  readPower() {
    const base = this.readAtom();
    return this.take("**") ? this.combine(base, "**", this.readSigned()) : base;
  }

  readAtom() {
    if (this.take("√")) {
      this.hasOperation = true;
      const argument = this.readBrackets();
      return (moved) => Math.sqrt(argument(moved));
    }
    return this.tokens[0] === "(" ? this.readBrackets() : this.readLiteral();
  }

  readBrackets() {
    if (!this.take("(")) throw new SyntaxError();
    const inside = this.readSum();
    if (!this.take(")")) throw new SyntaxError();
    return inside;
  }

  readLiteral() {
    const text = this.tokens.shift() ?? "";
    const parts = LITERAL.exec(text)?.groups;
    if (!parts) throw new SyntaxError();
    const literal = {
      value: Number(text),
      isDecimal: /[.e]/.test(text),
      digits: (parts.whole + parts.decimals).replace(/^0+(?=\d)/, "").length,
      unit: Number(`1e${Number(parts.exponent ?? 0) - parts.decimals.length}`),
    };
    this.literals.push(literal);
    return (moved) => (moved?.literal === literal ? moved.value : literal.value);
  }
}
