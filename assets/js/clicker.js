// The keys of a presenter's clicker. During a talk they step through a scene's animation, and then to the next scene.
import { hasModifierKey, isTyping } from "./dom.js";
import { SELECTORS } from "./streamlit.js";

const KEY_DIRECTIONS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

let stepAnimation = () => false;
/** The number of the last message that asked Python for another scene. */
let lastAdvanceNumber = 0;

/**
 * Register the function that steps the animation on screen.
 * It takes the scene's number and a direction, and returns whether the animation had further to go.
 */
export function setAnimationStepper(stepper) {
  stepAnimation = stepper;
}

/**
 * Act on a key press if it moves a talk.
 * `advance` takes a direction, asks Python to move the talk, and returns the number of that message.
 */
export function handleClickerKey(event, { talk, acknowledged }, advance) {
  if (!talk || !(event.key in KEY_DIRECTIONS) || hasModifierKey(event)) return;
  // Page Up and Page Down always work, but the arrow keys are left to a field or slider that has the focus.
  const focusNeedsArrows = isTyping(event) || event.target.closest?.(SELECTORS.arrowKeyWidgets);
  if (event.key.startsWith("Arrow") && focusNeedsArrows) return;
  event.preventDefault();
  event.stopPropagation();

  const direction = KEY_DIRECTIONS[event.key];
  const isSceneUpToDate = acknowledged >= lastAdvanceNumber;
  const revealsAnswer = direction > 0 && talk.is_question_open;
  if (isSceneUpToDate && !revealsAnswer && stepAnimation(talk.scene, direction)) return;
  lastAdvanceNumber = advance(direction);
}
