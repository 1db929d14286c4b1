// The page in the player's language. Its texts are the calls of `tr` and the elements with `data-tr`.

import { recall, remember } from "./storage.js";

/** @type {import("./download.js").Game | undefined} */
let game;
/** @type {Map<string, string>} */
let texts = new Map();

/** @param {string} english */
export function tr(english) {
  return texts.get(english) ?? english;
}

/** @param {import("./download.js").Game} description */
export function setLanguages(description) {
  game = description;
  const options = game.languages.map(({ tag, name }) => new Option(name, tag));
  document.querySelector("#language")?.replaceChildren(new Option("", ""), ...options);
  chooseLanguage(recall("language"));
}

/** @param {string | null | undefined} chosen A tag, or nothing for the browser's language. */
export function chooseLanguage(chosen) {
  const languages = game?.languages ?? [];
  const matching = (/** @type {string} */ wanted) =>
    languages.find(({ tag }) => tag.toLowerCase() === wanted.toLowerCase()) ??
    languages.find(({ tag }) => tag.split("-")[0] === wanted.split("-")[0]);
  const language = [chosen ?? "", ...navigator.languages, game?.defaultLanguage ?? ""].map(matching).find(Boolean);

  remember("language", chosen ?? null);
  texts = new Map(Object.entries(language?.texts ?? {}));
  document.documentElement.lang = language?.tag ?? "en";
  for (const element of document.querySelectorAll("[data-tr]")) {
    const english = element.getAttribute("data-tr") || (element.textContent ?? "");
    element.setAttribute("data-tr", english);
    element.textContent = tr(english);
  }
  const picker = document.querySelector("select");
  if (picker?.options[0]) {
    picker.ariaLabel = tr("Language");
    picker.options[0].text = `${tr("Language")}: ${tr("Automatic")}`;
    picker.value = languages.some(({ tag }) => tag === chosen) ? (chosen ?? "") : "";
  }
  document.dispatchEvent(new Event("language"));
}
