// Fetches the game's description, its program and its files.

import { showProgress } from "./screens.js";

/**
 * The contents of `game.json`.
 * @typedef {object} Game
 * @property {string | null} title
 * @property {Record<string, string>} colors
 * @property {string | null} icon
 * @property {string | null} logo
 * @property {string | null} picture
 * @property {{ text: string[], headings: string[] }} fonts
 * @property {string} defaultLanguage
 * @property {{ tag: string, name: string, texts: Record<string, string> }[]} languages
 * @property {{ id: string, files: BundledFile[] }} [bundle] Present in a game with no server.
 */

/** @typedef {{ path: string, url: string, start: number, bytes: number }} BundledFile */

/** @type {{ path: string, bytes: Uint8Array }[] | undefined} */
let content;

/**
 * @param {string | URL} url
 * @param {RequestInit} [options]
 */
async function get(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) {
    throw new Error(`${response.url}: HTTP ${response.status}`);
  }
  return response;
}

/** @returns {Promise<Game>} */
export async function fetchDescription() {
  return (await get("game.json", { cache: "no-cache" })).json();
}

/** @param {string} name */
export async function fetchMedia(name) {
  return (await get(`media/${name}`)).arrayBuffer();
}

/** Whether the server now has another client than this one. */
export async function isOutdated() {
  const page = await (await get(".", { cache: "no-store" })).text();
  return !page.includes(new URL(".", import.meta.url).pathname.split("/").slice(-3).join("/"));
}

/**
 * Fetches the program, and the content of a game with no server.
 * @param {Game} game
 * @returns {Promise<WebAssembly.Module>}
 */
export async function downloadGame(game) {
  const files = game.bundle?.files ?? [];
  // The responses' lengths are those of the compressed files, and what is counted below is not compressed.
  const total = files.reduce((sum, file) => sum + file.bytes, Number(document.body.dataset.programBytes));
  let received = 0;
  showProgress(received, total);
  const getCounting = async (/** @type {string | URL} */ url) => {
    const response = await get(url);
    const counter = new WritableStream({ write: (chunk) => showProgress((received += chunk.length), total) });
    // The original's reader reports a failure.
    response.clone().body?.pipeTo(counter).catch(() => {});
    return response;
  };

  const compile = async () => {
    const response = await getCounting(new URL("program_bg.wasm", import.meta.url));
    // Some file hosts do not know the type, without which a browser does not compile a stream.
    const isTyped = response.headers.get("content-type") === "application/wasm";
    return isTyped ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
  };
  /** @type {Map<string, Promise<ArrayBuffer>>} */
  const buffers = new Map();
  const read = async (/** @type {BundledFile} */ { path, url, start, bytes }) => {
    const buffer = buffers.get(url) ?? getCounting(url).then((response) => response.arrayBuffer());
    buffers.set(url, buffer);
    return { path, bytes: new Uint8Array(await buffer, start, bytes) };
  };
  const [module, contents] = await Promise.all([compile(), Promise.all(files.map(read))]);
  content = game.bundle && contents;
  return module;
}

/** The files of a game with no server. They are given only once, so that they can be freed. */
export function takeContent() {
  const files = content;
  content = undefined;
  return files;
}
