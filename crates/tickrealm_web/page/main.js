// Loads the game, and starts its program.

import { crash, fail, watchCanvas } from "./bridge.js";
import { downloadGame, fetchDescription } from "./download.js";
import { keepFramesComing } from "./frames.js";
import { startLogin } from "./login.js";
import { openSaves } from "./saves.js";
import { element, show } from "./screens.js";
import { unlockSoundOnInput } from "./sound.js";
import { setLanguages, tr } from "./texts.js";
import { applyTheme } from "./theme.js";
import { watchTyping } from "./typing.js";
import { detectVoice } from "./voice.js";

/** @returns {boolean} */
function hasWebGl2() {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

/** @returns {Promise<(() => Promise<unknown>) | undefined>} What starts the program, if this browser can run it. */
async function load() {
  const game = await fetchDescription();
  setLanguages(game);
  applyTheme(game);
  if (!hasWebGl2()) {
    fail(tr("This game needs WebGL2, which this browser lacks or has switched off. Try another browser, or turn on hardware acceleration."));
    return undefined;
  } else if (typeof WebAssembly === "undefined") {
    fail(tr("This game needs WebAssembly, which this browser lacks or has switched off."));
    return undefined;
  }
  if (game.bundle) {
    show("entering");
  } else {
    startLogin();
  }
  const [module, { default: start }] = await Promise.all([
    downloadGame(game),
    import("./program.js"),
    detectVoice(),
    game.bundle && openSaves(game.bundle.id),
  ]);
  return () => start({ module_or_path: module });
}

element("stuck").remove();
element("reload").addEventListener("click", () => location.reload());
unlockSoundOnInput();
const start = await load().catch((/** @type {unknown} */ error) => {
  if (error instanceof WebAssembly.CompileError) {
    fail(tr("This browser cannot run the game. It may be too old."), String(error));
  } else {
    fail(tr("The game could not be downloaded. The server may be down, or you may be offline."), String(error));
  }
});
if (start) {
  keepFramesComing();
  watchCanvas();
  watchTyping();
  await start().catch((/** @type {unknown} */ error) => crash(String(error)));
}
