// What covers the canvas: the login form, the state of the connection, or a failure.

import { tr } from "./texts.js";

/** @typedef {"login" | "entering" | "waiting" | "playing" | "reconnecting" | "leaving" | "failed"} State */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) {
    throw new Error(`The page has no ${id}.`);
  }
  return /** @type {T} */ (found);
}

/**
 * A failure is final: nothing replaces it.
 * @param {State} state
 * @param {string} [message]
 */
export function show(state, message = "") {
  const before = document.body.dataset.state;
  if (before === "failed") {
    return;
  }
  /** @type {Partial<Record<State, string>>} */
  const headings = {
    entering: tr("Entering the world…"),
    reconnecting: tr("Coming back…"),
    leaving: tr("Logging out…"),
  };
  const isServed = element("login").dataset.isUsed !== undefined;
  document.body.dataset.state = state;
  element("heading").textContent = headings[state] ?? "";
  element("message").textContent = message;
  element("login").hidden = state !== "login";
  element("language").hidden = state !== "login" || element("language").childElementCount < 3;
  element("cancel").hidden = !isServed || (state !== "entering" && state !== "reconnecting");
  element("reload").hidden = state !== "failed";
  if (state === "playing" && before !== state) {
    element("game").focus();
  } else if (message) {
    // The form is taller than a phone on its side.
    element("message").scrollIntoView({ block: "center" });
  }
}

/**
 * @param {number} bytes
 * @param {number} total
 */
export function showProgress(bytes, total) {
  const share = Math.min(bytes / total, 1);
  element("loading").hidden = document.body.dataset.state === "failed";
  element("progress", HTMLProgressElement).value = share;
  element("amount").textContent = share < 1 ? `${tr("Downloading…")} ${Math.floor(100 * share)}%` : tr("Starting…");
}
