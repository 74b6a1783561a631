// Puts sentences together, as gcn_core/text does.
// An exported course includes this file. See player.js for the rules that follow from that.

const MAX_QUOTED_LENGTH = 14;
const ENDS_IN_WIDE_CHARACTER = /[\u2e80-\uffef]$/;

/** Join whole sentences, leaving out empty ones. No space follows a full-width full stop. */
export function joinSentences(...sentences) {
  let text = "";
  for (const sentence of sentences.filter(Boolean)) {
    const needsSpace = text && !ENDS_IN_WIDE_CHARACTER.test(text);
    text += needsSpace ? " " + sentence : sentence;
  }
  return text;
}

/** Cut off what the user has typed if it is too long to be quoted in a sentence. */
export function shortenText(text) {
  const characters = [...text];
  if (characters.length <= MAX_QUOTED_LENGTH) return text;
  return characters.slice(0, MAX_QUOTED_LENGTH - 1).join("").trimEnd() + "…";
}
