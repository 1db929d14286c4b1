// A small game to play in tests, and how to point at things in it.

import { click, frames, until, writeGame } from "./support.js";

const TICK = 600;

/** The rat is two tiles north of the start, and the tree two tiles west. */
export function writeField(home, title = "Field") {
  return writeGame(home, `(
    settings: (
      game: (id: "field"),
      theme: (title: ${JSON.stringify(title)}),
      combat: (skills: (attack: "might", strength: "might", defence: "might", hitpoints: "health")),
    ),
    skills: {"might": (name: "Might"), "health": (name: "Health"), "felling": (name: "Felling")},
    players: {"player": (name: "Hero", model: "block", start: (0, 0), levels: {"health": 30, "might": 60})},
    models: {"block": (parts: [(shape: Box, size: (0.8, 0.8, 0.8), at: (0, 0.4, 0), color: "#a04030")])},
    items: {
      "crown": (name: "Crown", model: "block", equip: (slot: Head)),
      // Its text makes the content large enough to be sent compressed.
      "twig": (name: "Twig", examine: "${"Thin. ".repeat(8000)}", model: "block", stackable: true),
    },
    mobs: {"rat": (name: "Rat", model: "block", loot: "rat", combat: (health: 1, max_hit: 0, respawn: 5000))},
    loot_tables: {"rat": (always: [(item: "crown")])},
    resources: {
      "tree": (name: "Tree", model: "block", gather: (verb: "Chop", skill: "felling", yields: [(item: "twig", xp: 1, chance: (255, 255))])),
    },
    grounds: {"grass": (color: "#649c40")},
    legends: {"field": (tiles: {'.': (ground: "grass"), 'r': (ground: "grass", spawn: "rat"), 'T': (ground: "grass", spawn: "tree")})},
    maps: {"field": (origin: (-3, -3), legend: "field", height: 0, rows: [".......", "...r...", ".......", ".T.....", ".......", ".......", "......."])},
  )`);
}

/** Where a point `height` above `tile` is in the page, for a player at `from` whose camera is as it starts. */
export function pixelOf(page, from, tile, height) {
  const [pitch, distance, aim] = [0.8, 15, 0.9];
  const { width, height: tall } = page.viewport();
  const [east, north, up] = [tile[0] - from[0], tile[1] - from[1], height - aim];
  const depth = distance + north * Math.cos(pitch) - up * Math.sin(pitch);
  const scale = ((tall / 2) * Math.sqrt(Math.min(width / tall, 1))) / Math.tan(Math.PI / 8) / depth;
  return [width / 2 + east * scale, tall / 2 - (north * Math.sin(pitch) + up * Math.cos(pitch)) * scale];
}

/** What a native player sees of the entity called `name`. */
export function seen(player, name) {
  return player.view.entities.find((it) => it.name === name);
}

/** Ada's tile, once she has stood on it for long enough that her camera has arrived too. */
export async function restingTile(page, observer) {
  let [tile, since] = [undefined, 0];
  await until("Ada to stand still", () => {
    const { at } = seen(observer, "Ada");
    if (String(at) !== String(tile)) {
      [tile, since] = [at, Date.now()];
    }
    return Date.now() - since > 2 * TICK;
  });
  await frames(page, 2);
  return tile;
}

/** Clicks the tile that `target` gives until `isDone`. A click is lost while the world is still being built. */
export function clickUntil(page, observer, target, height, what, isDone) {
  return until(what, async () => {
    const from = await restingTile(page, observer);
    if (!(await isDone())) {
      await click(page, ...pixelOf(page, from, target(), height));
    }
    return isDone();
  });
}

export function isTyping(page) {
  return page.evaluate(() => document.activeElement.id === "typing");
}

export async function say(page, line) {
  await until("the chat to open", async () => {
    await page.keyboard.press("Enter");
    await frames(page, 3);
    return isTyping(page);
  });
  await page.keyboard.sendCharacter(line);
  await page.keyboard.press("Enter");
  await until("the chat to close", async () => !(await isTyping(page)));
}
