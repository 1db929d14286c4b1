// A hidden field takes the keys while the HUD wants text. Phones' keyboards and input methods rewrite what they have
// typed, so each change is passed on as the deletions and the text that make it.

import { isHandheld } from "./bridge.js";
import { element } from "./screens.js";

/** The field always starts with this, since some keyboards report no Backspace in an empty one. */
const START = " ";
const KEYS = ["Enter", "Escape", "Tab", "Delete", "Home", "End", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "F2"];
/** The frames that the HUD may take to notice a tap on one of its fields. */
const FRAMES_TO_FOCUS = 4;

/** @type {string[]} */
const typed = [];
let mirrored = START;
let isWanted = false;
let framesToWait = 0;
/** The left, top, right and bottom of each of the HUD's fields. */
let fields = new Float32Array();

const input = () => element("typing", HTMLInputElement);

export function takeTyped() {
  return typed.shift();
}

/**
 * @param {string} key
 * @param {boolean} [shift]
 * @param {boolean} [command]
 */
function press(key, shift = false, command = false) {
  typed.push(JSON.stringify({ key: [key, shift, command] }));
}

function reset() {
  input().value = mirrored = START;
}

function passOnChange() {
  const [before, after] = [[...mirrored], [...input().value]];
  const differs = before.findIndex((letter, at) => letter !== after[at]);
  const same = differs < 0 ? before.length : differs;
  before.slice(same).forEach(() => press("Backspace"));
  if (after.length > same) {
    typed.push(JSON.stringify({ text: after.slice(same).join("") }));
  }
  mirrored = input().value;
  if (mirrored === "") {
    reset();
  }
}

function focus() {
  if (document.activeElement !== input()) {
    reset();
    input().focus({ preventScroll: true });
  }
}

/**
 * The program calls it in each frame.
 * @param {boolean} isTyping Whether a field of the HUD has the focus.
 * @param {number} x Where that field is.
 * @param {number} y
 * @param {Float32Array} edges Those of all fields.
 */
export function setTyping(isTyping, x, y, edges) {
  fields = edges.slice();
  framesToWait = isTyping ? 0 : Math.max(framesToWait - 1, 0);
  if (isTyping && !isWanted) {
    // An input method's window goes there. On a phone, the browser would scroll to it.
    input().style.translate = isHandheld() ? "" : `${x}px ${y}px`;
    focus();
  }
  isWanted = isTyping;
  if (!isTyping && framesToWait === 0 && document.activeElement === input()) {
    element("game").focus();
  }
}

/** @param {Touch} touch */
function isOnField({ clientX: x, clientY: y }) {
  for (let at = 0; at < fields.length; at += 4) {
    const [left = 0, top = 0, right = 0, bottom = 0] = fields.subarray(at);
    if (x >= left && x <= right && y >= top && y <= bottom) {
      return true;
    }
  }
  return false;
}

export function watchTyping() {
  input().addEventListener("input", passOnChange);
  input().addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    // Safari ends a composition before the Enter that confirms it, which only this code shows.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (!isComposing && (KEYS.includes(event.key) || (command && ["a", "s"].includes(event.key)))) {
      event.preventDefault();
      // The Enter that has opened the chat may still be held.
      if (event.key !== "Enter" || !event.repeat) {
        press(event.key, event.shiftKey, command);
      }
      reset();
    }
  });
  // The player has put the keyboard away.
  input().addEventListener("blur", () => isWanted && document.activeElement !== input() && press("Escape"));
  // A click may have moved the HUD's text cursor, or its focus.
  element("game").addEventListener("pointerdown", reset);
  element("game").addEventListener("touchend", (event) => {
    if ([...event.changedTouches].some(isOnField)) {
      framesToWait = FRAMES_TO_FOCUS;
      focus();
    }
  });
}
