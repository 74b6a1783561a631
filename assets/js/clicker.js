// The keys of a presenter's clicker. During a talk they step through a scene's animation, and then to the next scene.
import { hasModifierKey, isTyping } from "./dom.js";
import { SELECTORS } from "./streamlit.js";

const KEY_DIRECTIONS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
/** These keys show that someone works the controls with the keyboard. A clicker has none of them. */
const KEYBOARD_USE = ["Tab", "ArrowUp", "ArrowDown", "Home", "End"];
/** With the keyboard, these controls are worked by the left and right arrows. */
const ARROW_KEY_CONTROLS = "input[type=range], input[type=radio], [role=slider], [role=radio]";

let stepAnimation = () => false;
/** The number of the last message that asked Python for another scene. */
let lastAdvanceNumber = 0;
/** Whether the focus was last moved, or a control last worked, with the keyboard rather than with a pointer. */
let isUsingKeyboard = false;
/** The one-line field in which Enter was pressed, until it is typed in or clicked again. */
let finishedField = null;

addEventListener(
  "pointerdown",
  () => {
    isUsingKeyboard = false;
    finishedField = null;
  },
  { capture: true },
);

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
  if (KEYBOARD_USE.includes(event.key)) isUsingKeyboard = true;
  const isClickerKey = event.key in KEY_DIRECTIONS;
  if (!isClickerKey) finishedField = event.key === "Enter" && event.target.matches?.("input") ? event.target : null;
  if (!talk || !isClickerKey || hasModifierKey(event)) return;
  // Page Up and Page Down always work.
  if (event.key.startsWith("Arrow") && focusNeedsArrows(event)) return;
  event.preventDefault();
  event.stopPropagation();

  const direction = KEY_DIRECTIONS[event.key];
  const isSceneUpToDate = acknowledged >= lastAdvanceNumber;
  const revealsAnswer = direction > 0 && talk.is_question_open;
  if (isSceneUpToDate && !revealsAnswer && stepAnimation(talk.scene, direction)) return;
  lastAdvanceNumber = advance(direction);
}

/** Return whether someone is using the control that has the focus. A finished choice leaves the focus there too. */
function focusNeedsArrows(event) {
  const { target } = event;
  if (target.matches?.("[role=combobox]")) {
    // A menu's field takes text only while the menu is open, and one for several choices stays open after each.
    const isOpen = target.ariaExpanded === "true";
    return isOpen && (target.value !== "" || isUsingKeyboard);
  }
  if (isTyping(event)) return target !== finishedField;
  if (target.closest?.(SELECTORS.table)) return true;
  return isUsingKeyboard && Boolean(target.matches?.(ARROW_KEY_CONTROLS));
}
