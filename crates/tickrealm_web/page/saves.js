// Keeps the save of a game with no server, in the one tab that holds the game's lock, and lets the player move it.

import { fail } from "./bridge.js";
import { SaveDatabase } from "./database.js";
import { element, show } from "./screens.js";
import { tr } from "./texts.js";

const MAX_FILE_BYTES = 256 << 20;
/** After a reload, the last page may take a moment to give the lock up. */
const QUIET_WAIT_MILLISECONDS = 1500;

/** @type {SaveDatabase | undefined} Absent if storage was refused. Nothing is then written, since a save may be there. */
let database;
/** @type {Uint8Array<ArrayBuffer> | undefined} */
let latest;
let isReplaced = false;
/**
 * @typedef {object} Program
 * @property {(save: Uint8Array) => string | undefined} check Says what is wrong with a save.
 * @property {(save: Uint8Array | undefined) => void} restart Plays another save, or a new game.
 * @property {() => void} flush Stores all changes so far.
 */
/** @type {Program | undefined} */
let program;

/**
 * Waits for the lock, and holds it for as long as the page lives.
 * @param {string} id
 */
async function lock(id) {
  const notice = setTimeout(() => {
    show("waiting", tr("The game is open in another tab. Close that one to play here."));
  }, QUIET_WAIT_MILLISECONDS);
  try {
    await new Promise((resolve, reject) => {
      navigator.locks.request(`tickrealm/${id}`, () => new Promise(() => resolve(null))).catch(reject);
    });
  } finally {
    clearTimeout(notice);
  }
  show("entering");
}

/** @param {string} text Empty if all is well. */
function warn(text) {
  // A warning that the player has closed stays closed.
  if (element("banner-text").textContent !== text) {
    element("banner-text").textContent = text;
    element("banner").hidden = text === "";
  }
}

/** @param {unknown} error */
function reportFailure(error) {
  console.error(error);
  if (error instanceof DOMException && error.name === "QuotaExceededError") {
    warn(tr("The browser's storage is full, so your progress is not being kept."));
  } else if (isSecureContext) {
    warn(tr("The browser refuses to store the game, so your progress is not being kept."));
  } else {
    warn(tr("This page is not served over HTTPS, so your progress is not being kept."));
  }
}

/** @param {string} id What tells this game's save from others on the same site. */
export async function openSaves(id) {
  wireDialog();
  try {
    await lock(id);
    const opened = await SaveDatabase.open(id);
    const save = await opened.read();
    latest = save.length > 0 ? save : undefined;
    database = opened;
  } catch (error) {
    reportFailure(error);
  }
}

export function storedSave() {
  return latest;
}

/** @param {Uint8Array<ArrayBuffer>} save */
export function storeSave(save) {
  latest = save;
  if (database && !isReplaced) {
    database.write(save).then(() => warn(""), reportFailure);
  }
}

function flush() {
  if (document.body.dataset.state !== "failed") {
    program?.flush();
  }
}

/**
 * @param {Program["check"]} check
 * @param {Program["restart"]} restart
 * @param {Program["flush"]} storeNow
 */
export function connectSaves(check, restart, storeNow) {
  program = { check, restart, flush: storeNow };
  element("open-saves").hidden = false;
  addEventListener("pagehide", flush);
  document.addEventListener("visibilitychange", flush);
}

/** @param {string} why */
export function refuseSave(why) {
  fail(latest ? tr("Your save cannot be opened. It has not been changed.") : tr("The game cannot start."), why);
}

/**
 * @param {string} message
 * @param {string} [details]
 */
function showMessage(message, details = "") {
  element("saves-message").textContent = message;
  element("saves-details").textContent = details;
  element("replace").hidden = true;
}

export function showSaves() {
  showMessage("");
  element("saves", HTMLDialogElement).showModal();
}

function download() {
  flush();
  if (latest) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([latest], { type: "application/vnd.sqlite3" }));
    link.download = `${document.title} ${new Date().toISOString().slice(0, 10)}.db`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}

/** @param {Uint8Array<ArrayBuffer> | undefined} save */
function offerToReplace(save) {
  showMessage(tr("This replaces your progress in this browser. Download it first to keep it."));
  element("replace").hidden = false;
  element("replace").onclick = async () => {
    element("saves", HTMLDialogElement).close();
    isReplaced = true;
    const isStored = await database?.write(save ?? new Uint8Array()).then(() => true, reportFailure);
    if (isStored) {
      location.reload();
    } else if (document.body.dataset.state !== "failed") {
      // A reload would lose it.
      isReplaced = false;
      program?.restart(save);
    }
  };
}

async function load() {
  const picker = element("file", HTMLInputElement);
  const file = picker.files?.[0];
  if (!file) {
    return;
  }
  const save = file.size <= MAX_FILE_BYTES ? new Uint8Array(await file.arrayBuffer()) : undefined;
  picker.value = "";
  const fault = save ? program?.check(save) : tr("It is over 256 MiB.");
  if (fault === undefined) {
    offerToReplace(save);
  } else {
    showMessage(tr("That file cannot be loaded as a save of this game. Your progress is unchanged."), fault);
  }
}

function wireDialog() {
  element("open-saves").addEventListener("click", showSaves);
  element("download").addEventListener("click", download);
  element("banner-download").addEventListener("click", download);
  element("banner-close").addEventListener("click", () => (element("banner").hidden = true));
  element("load").addEventListener("click", () => element("file").click());
  element("file").addEventListener("change", load);
  element("restart").addEventListener("click", () => offerToReplace(undefined));
  element("close-saves").addEventListener("click", () => element("saves", HTMLDialogElement).close());
}
