// The language of our scripts. Python sends their messages, from the same catalogue as its own.

let messages = {};

/** The message in the user's language, with its holes filled. */
export const _ = (message, holes = {}) => (messages[message] ?? message).replace(/\{(\w+)\}/g, (hole, name) => holes[name]);

/** The page's own language decides the shapes of Chinese characters, and where lines may break. */
export function setLanguage({ code, scripted }) {
  messages = scripted;
  document.documentElement.lang = code;
}

/** Without a Chinese font, all characters are drawn as one box, or as boxes that are not one em wide. */
export function lacksChineseFont() {
  if (!/\p{Script=Han}/u.test(Object.values(messages).join())) return false;
  const [one, other] = [..."汉字"].map((character) => {
    const canvas = document.createElement("canvas");
    const pen = Object.assign(canvas.getContext("2d"), { font: "40px sans-serif" });
    pen.fillText(character, 0, 40);
    return { picture: canvas.toDataURL(), width: pen.measureText(character).width };
  });
  return one.picture === other.picture || Math.round(one.width) !== 40;
}
