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
 * @param {string | undefined} world
 */
export function keepSession(name, token, world) {
  // Each tab keeps its own account over a reload, and a new tab gets the latest.
  const session = JSON.stringify({ name, token, world });
  remember(SESSION, session);
  remember(SESSION, session, "sessionStorage");
}

export function forgetSession() {
  if (recallSession("localStorage")?.token === recallSession("sessionStorage")?.token) {
    remember(SESSION, null);
  }
  remember(SESSION, null, "sessionStorage");
}

/**
 * @param {"localStorage" | "sessionStorage"} storage
 * @returns {{ name: string, token: string, world?: string } | null}
 */
function recallSession(storage) {
  try {
    return JSON.parse(recall(SESSION, storage) ?? "null");
  } catch {
    return null;
  }
}

function mode() {
  return String(new FormData(element("login", HTMLFormElement)).get("mode"));
}

function showMode() {
  const isRegistering = mode() === "Register";
  field("password").autocomplete = isRegistering ? "new-password" : "current-password";
  field("second").disabled = element("second-row").hidden = mode() === "Password";
  field("new").disabled = element("new-row").hidden = mode() !== "ChangePassword";
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  const passwords = ["password", "new"].map(field).filter((it) => !it.disabled).map((it) => it.value);
  if (mode() !== "Password" && passwords.at(-1) !== field("second").value) {
    show("login", tr("The passwords differ."));
    return;
  }
  const credentials = { [mode()]: mode() === "ChangePassword" ? passwords : passwords[0] };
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
    element("message").textContent = `${message} ${tr("The server has a new version of the game. Reload the page to get it.")}`;
    element("reload").hidden = false;
  }
}

export function startLogin() {
  const form = element("login", HTMLFormElement);
  form.dataset.isUsed = "";
  form.addEventListener("submit", submit);
  element("modes").addEventListener("change", showMode);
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

  const session = recallSession("sessionStorage") ?? recallSession("localStorage");
  if (session) {
    field("name").value = session.name;
    request({ type: "LogIn", name: session.name, credentials: { Token: session.token }, world: session.world });
  }
  show(session ? "entering" : "login");
}
