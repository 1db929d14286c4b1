// The login form, and the session that lets a reload skip it. The password goes to the program, and is not kept.

import { request } from "./bridge.js";
import { isOutdated } from "./download.js";
import { element, show } from "./screens.js";
import { recall, remember } from "./storage.js";
import { chooseLanguage, tr } from "./texts.js";

/** Games under different paths of one site each have their own. */
const SESSION = `session${new URL(".", location.href).pathname}`;

const field = (/** @type {string} */ id) => element(id, HTMLInputElement);

/**
 * @param {string} name
 * @param {string} token
 */
export function keepSession(name, token) {
  remember(SESSION, `${token} ${name}`);
}

export function forgetSession() {
  remember(SESSION, null);
}

function mode() {
  return String(new FormData(element("login", HTMLFormElement)).get("mode"));
}

function showMode() {
  const isRegistering = mode() === "Register";
  field("password").autocomplete = isRegistering ? "new-password" : "current-password";
  field("second").disabled = element("second-row").hidden = mode() === "Password";
  element("second-label").textContent = isRegistering ? tr("Password again") : tr("New password");
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  const [password, second] = [field("password").value, field("second").value];
  if (mode() === "Register" && password !== second) {
    show("login", tr("The passwords differ."));
    return;
  }
  const credentials = { [mode()]: mode() === "ChangePassword" ? [password, second] : password };
  request({ type: "LogIn", name: field("name").value.trim(), credentials, world: field("world").value.trim() || null });
  show("entering");
}

/** @param {Event} event */
async function followState(event) {
  const { state, message } = /** @type {CustomEvent<{ state: string, message: string }>} */ (event).detail;
  if (state === "playing") {
    const name = field("name").value;
    element("login", HTMLFormElement).reset();
    field("name").value = name;
    showMode();
  } else if (state === "login" && message && (await isOutdated().catch(() => false))) {
    element("message").textContent = tr("The server has a new version of the game. Reload the page to get it.");
    element("reload").hidden = false;
  }
}

export function startLogin() {
  const form = element("login", HTMLFormElement);
  form.dataset.isUsed = "";
  form.addEventListener("submit", submit);
  element("modes").addEventListener("change", showMode);
  document.addEventListener("language", showMode);
  document.addEventListener("gamestate", followState);
  element("cancel").addEventListener("click", () => {
    request({ type: "Cancel" });
    show("login");
  });
  element("language").addEventListener("change", () => {
    const tag = element("language", HTMLSelectElement).value || null;
    request({ type: "Language", tag });
    chooseLanguage(tag);
  });
  showMode();

  const [, token, name] = /^(\S+) (.+)$/.exec(recall(SESSION) ?? "") ?? [];
  if (token && name) {
    field("name").value = name;
    request({ type: "LogIn", name, credentials: { Token: token }, world: null });
  }
  show(token ? "entering" : "login");
}
