// What the program asks of the page in general. Its side is `client/page.rs`.

import { stopFrames } from "./frames.js";
import { element, show } from "./screens.js";
import { closeSockets } from "./socket.js";
import { stopSound } from "./sound.js";
import { tr } from "./texts.js";

/** @type {string[]} */
const requests = [];
const covered = new Float32Array(4);

/**
 * Queues something for the program, which may not have started yet.
 * @param {object} request
 */
export function request(request) {
  requests.push(JSON.stringify(request));
}

export function takeRequest() {
  return requests.shift();
}

/**
 * Stops the game, and offers to reload the page. Only the first failure is shown.
 * @param {string} message
 * @param {string} [details]
 */
export function fail(message, details = "") {
  if (document.body.dataset.state === "failed") {
    return;
  }
  stopFrames();
  closeSockets();
  stopSound();
  show("failed", message);
  element("loading").hidden = true;
  element("details").textContent = details;
}

/** @param {string} details */
export function crash(details) {
  console.error(details);
  fail(tr("The game has stopped because of an error. Reload the page to go on."), details);
}

/**
 * @param {import("./screens.js").State} state
 * @param {string} message
 */
export function showState(state, message) {
  element("loading").hidden = true;
  show(state, message);
  document.dispatchEvent(new CustomEvent("gamestate", { detail: { state, message } }));
}

/**
 * Lets the canvas show through around the login form.
 * @param {boolean} isShown
 */
export function showScene(isShown) {
  document.body.toggleAttribute("data-scene", isShown);
}

/** The socket is at the page's own path, so that a proxy can route both alike. */
export function serverAddress() {
  return new URL(".", location.href).href.replace(/^http/, "ws");
}

export function isHandheld() {
  return matchMedia("(pointer: coarse)").matches;
}

export function isHidden() {
  return document.hidden;
}

/** How much a notch or the keyboard covers of the top, right, bottom and left. */
export function coveredEdges() {
  return covered;
}

function measureEdges() {
  const safe = getComputedStyle(element("safe-area"));
  const top = visualViewport?.offsetTop ?? 0;
  const bottom = visualViewport ? element("stage").clientHeight - top - visualViewport.height : 0;
  covered.set([
    Math.max(parseFloat(safe.paddingTop), top),
    parseFloat(safe.paddingRight),
    Math.max(parseFloat(safe.paddingBottom), bottom),
    parseFloat(safe.paddingLeft),
  ]);
}

export function watchCanvas() {
  const canvas = element("game");
  // Chromium reports it wrongly while it emulates a phone. Without it, winit scales the CSS size, as it does in Safari.
  Reflect.deleteProperty(ResizeObserverEntry.prototype, "devicePixelContentBoxSize");
  measureEdges();
  new ResizeObserver(measureEdges).observe(element("safe-area"));
  visualViewport?.addEventListener("resize", measureEdges);
  visualViewport?.addEventListener("scroll", measureEdges);

  for (const type of ["contextmenu", "wheel", "touchend"]) {
    canvas.addEventListener(type, (event) => event.cancelable && event.preventDefault(), { passive: false });
  }
  canvas.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (document.activeElement !== element("typing")) {
      canvas.focus();
    }
  });
  canvas.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !["F5", "F11", "F12"].includes(event.key)) {
      event.preventDefault();
    }
  });
  // The editor saves and shows its grid with these.
  addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && ["s", "g"].includes(event.key)) {
      event.preventDefault();
    }
  });
  canvas.addEventListener("webglcontextlost", () => {
    fail(tr("The browser has taken the graphics away from the game. Reload the page to go on."));
  });
  // An error that passes through the program leaves it in a state from which it cannot go on.
  addEventListener("error", (event) => {
    if (event.error instanceof Error && /program(\.js|_bg\.wasm)/.test(event.error.stack ?? "")) {
      crash(String(event.error));
    }
  });
}
