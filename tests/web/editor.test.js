// A builder in Chromium, on a server that allows editing.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { pixelOf, seen, writeField } from "./game.js";
import * as s from "./support.js";

test("a builder in a browser moves a thing, which a native player sees, and saves", async (t) => {
  const home = s.tempFolder(t);
  const server = await s.serve(t, home, writeField(home), "--edit");
  const [bob, browser] = await Promise.all([s.nativePlayer(t, home, server, "Bob"), s.launch(t)]);
  s.run(home, "password", "Ada");
  s.run(home, "operator", "Ada");
  const [page, file] = [await s.open(browser, server.url), join(home, "game/game.ron")];
  const before = readFileSync(file, "utf8");
  await s.logIn(page, "Ada", "Password");
  await s.reach(page, "playing");
  await s.until("Bob to see Ada", () => seen(bob, "Ada"));

  const press = async (key) => (await page.keyboard.press(key), s.frames(page, 4));
  await s.frames(page, 20);
  await press("F2");
  await press("s");
  await page.mouse.move(...pixelOf(page, [0, 0], [-2, 0], 0));
  await s.frames(page, 3);
  await page.mouse.down();
  await s.frames(page, 2);
  await page.mouse.move(...pixelOf(page, [0, 0], [2, 0], 0));
  await s.frames(page, 2);
  await page.mouse.up();
  await s.until("Bob to see the tree move", () => seen(bob, "Tree")?.at[0] === 2);
  assert.equal(readFileSync(file, "utf8"), before);

  await page.keyboard.down("Control");
  await s.frames(page, 2);
  await press("s");
  await s.until("the save", () => readFileSync(file, "utf8") !== before);
  assert.equal(readFileSync(file, "utf8"), before.replace('".T....."', '".....T."'));
  assert.deepEqual(page.errors, []);
});
