// Gives the page the game's title, colours, pictures and fonts.

import { element } from "./screens.js";
import { tr } from "./texts.js";

/** @param {import("./download.js").Game} game */
export function applyTheme(game) {
  const showTitle = () => {
    const title = game.title === null ? null : tr(game.title);
    document.title = title ?? "Tickrealm";
    element("title").textContent = title ?? tr("Welcome");
    element("logo", HTMLImageElement).alt = title ?? "";
  };
  showTitle();
  document.addEventListener("language", showTitle);
  element(game.logo ? "logo" : "title").hidden = false;
  if (game.logo) {
    element("logo", HTMLImageElement).src = game.logo;
  }

  const { style } = document.documentElement;
  for (const [name, color] of Object.entries(game.colors)) {
    style.setProperty(`--${name}`, color);
  }
  document.querySelector("meta[name=theme-color]")?.setAttribute("content", game.colors.sunken ?? "");
  if (game.picture) {
    style.setProperty("--picture", `url("${new URL(game.picture, location.href)}")`);
  }
  if (game.icon) {
    document.querySelector("link[rel=icon]")?.setAttribute("href", game.icon);
    document.head.append(Object.assign(document.createElement("link"), { rel: "apple-touch-icon", href: game.icon }));
  }
  for (const [use, urls] of Object.entries(game.fonts)) {
    // Of a family's fonts, the last to be added is tried first.
    for (const url of urls.toReversed()) {
      document.fonts.add(new FontFace(`Theme ${use}`, `url("${url}")`, { display: "swap" }));
    }
  }
}
