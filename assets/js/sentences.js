// Puts sentences together, as gcn_core/text does.
// An exported course includes this file. See player.js for the rules that follow from that.

/** In Latin letters. A Chinese or full-width character counts as two. */
const MAX_QUOTED_WIDTH = 14;
const FULL_WIDTH_CHARACTER = /[\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]/g;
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
  if (displayWidth(text) <= MAX_QUOTED_WIDTH) return text;
  const kept = [...text].slice(0, MAX_QUOTED_WIDTH);
  while (displayWidth(kept.join("")) >= MAX_QUOTED_WIDTH) kept.pop();
  return kept.join("").trimEnd() + "…";
}

function displayWidth(text) {
  return [...text].length + (text.match(FULL_WIDTH_CHARACTER)?.length ?? 0);
}
