// Translation for the app's scripts. Python sends their messages, from the same catalogue as its own.
// Exported pages include this file. See player.js for the rules that follow from that.

const WIDE_CHARACTER = /[\u2e80-\uffef]/;
/** Matches a placeholder, with any space that separates it from a Chinese character on either side. */
const PLACEHOLDER = /(?:([\u2e80-\uffef]) )?\{(\w+)\}( (?=[\u2e80-\uffef]))?/g;

let translations = {};

/** Translate a message into the user's language, and fill in its placeholders. */
export function _(message, values = {}) {
  const template = translations[message] ?? message;
  // Chinese has a space beside Latin letters and digits, but not beside a Chinese name.
  return template.replace(PLACEHOLDER, (placeholder, characterBefore, name, spaceAfter) => {
    const value = String(values[name]);
    const before = characterBefore && !WIDE_CHARACTER.test(value.charAt(0)) ? `${characterBefore} ` : characterBefore;
    const after = spaceAfter && !WIDE_CHARACTER.test(value.slice(-1)) ? spaceAfter : "";
    return `${before ?? ""}${value}${after}`;
  });
}

/** Use these translations from now on. */
export function setMessages(messages) {
  translations = messages;
}

/** Use this language from now on. The argument is `Language.script_data` in Python. */
export function setLanguage({ code, messages }) {
  setMessages(messages);
  // The document's language decides the shapes of Chinese characters, and where lines may break.
  document.documentElement.lang = code;
}

/** Return whether the language needs a Chinese font that this computer does not have. */
export function lacksChineseFont() {
  const allText = Object.values(translations).join();
  if (!/\p{Script=Han}/u.test(allText)) return false;
  // Without such a font, all characters are drawn as the same box, or as boxes that are not one em wide.
  const fontSize = 40;
  const first = drawCharacter("汉", fontSize);
  const second = drawCharacter("字", fontSize);
  return first.image === second.image || Math.round(first.width) !== fontSize;
}

function drawCharacter(character, fontSize) {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("2d");
  context.font = `${fontSize}px sans-serif`;
  context.fillText(character, 0, fontSize);
  return { image: canvas.toDataURL(), width: context.measureText(character).width };
}
