// Translation for the app's scripts. Python sends their messages, from the same catalogue as its own.
// Exported pages include this file. See player.js for the rules that follow from that.

let translations = {};

/** Translate a message into the user's language, and fill in its placeholders. */
export function _(message, values = {}) {
  const template = translations[message] ?? message;
  return template.replace(/\{(\w+)\}/g, (placeholder, name) => values[name]);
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
