// A game with no server, on a plain file host.

import assert from "node:assert/strict";
import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { say, writeField } from "./game.js";
import * as s from "./support.js";

test("a bundled game", async (t) => {
  const home = s.tempFolder(t);
  const [url, browser] = await Promise.all([s.hostFiles(t, s.bundle(home, writeField(home))), s.launch(t)]);
  const first = await s.open(browser, url);
  let page = first;

  const twigsIn = (file) => s.carried(home, "twig", file);
  const downloads = join(home, "downloads");
  let copies = 0;
  /** How many twigs the save in the browser's storage has. */
  const stored = async () => {
    const base64 = await page.evaluate(async () => {
      const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await done(indexedDB.open("tickrealm"));
      const chunks = await done(database.transaction("saves").objectStore("saves").getAll());
      return new Uint8Array(await new Blob(chunks).arrayBuffer()).toBase64();
    });
    const file = join(home, `copy-${copies++}.db`);
    return base64 && (writeFileSync(file, base64, "base64"), twigsIn(file));
  };
  const giveTwigs = async (count, total) => {
    await s.reach(page, "playing");
    await say(page, `/give Wanderer twig ${count}`);
    await s.until(`${total} twigs`, async () => (await stored()) === total);
  };
  const press = (selector) => page.$eval(selector, (it) => it.click());

  await t.test("is saved, and a second tab waits for the first to close", async () => {
    await giveTwigs(5, 5);
    page = await s.open(browser, url);
    await s.reach(page, "waiting");
    assert.match(await s.text(page, "#message"), /another tab/);
    assert.deepEqual(first.errors, []);
    await first.close();
    await giveTwigs(2, 7);
  });

  await t.test("has a save that can be downloaded and loaded again", async () => {
    
    await (await browser.target().createCDPSession()).send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: downloads });
    await press("#download");
    const name = await s.until("the download", () => existsSync(downloads) && readdirSync(downloads).find((it) => it.endsWith(".db")));
    assert.equal(twigsIn(join(downloads, name)), 7);
    await giveTwigs(100, 107);

    await press("#open-saves");
    const picker = await page.$("#file");
    await picker.uploadFile(join(home, "game/game.ron"));
    await s.until("a refusal", async () => (await s.text(page, "#saves-message")).includes("cannot be loaded"));
    await picker.uploadFile(join(downloads, name));
    await page.waitForSelector("#replace", { visible: true });
    await Promise.all([page.waitForNavigation(), press("#replace")]);
    await giveTwigs(1, 8);
  });

  await t.test("says when storage is full, and saves again once it is not", async () => {
    const [session, { origin }] = [await page.createCDPSession(), new URL(url)];
    await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
    await s.until("a warning", async () => (await s.text(page, "#banner-text")).includes("storage is full"));
    assert.equal(await stored(), 8);
    await session.send("Storage.overrideQuotaForOrigin", { origin });
    await page.waitForSelector("#banner", { hidden: true });
  });

  await t.test("says when storage is refused, and can still play a downloaded save", async () => {
    await page.evaluateOnNewDocument(() => (IDBFactory.prototype.open = () => { throw new DOMException("", "SecurityError"); }));
    await page.reload();
    await s.reach(page, "playing");
    assert.match(await s.text(page, "#banner-text"), /refuses/);
    await press("#open-saves");
    const earlier = join(home, "earlier.db");
    renameSync(join(downloads, readdirSync(downloads).find((it) => it.endsWith(".db"))), earlier);
    await (await page.$("#file")).uploadFile(earlier);
    await page.waitForSelector("#replace", { visible: true });
    await press("#replace");
    await s.until("the loaded twigs", async () => {
      await press("#download");
      await s.frames(page, 10);
      const name = readdirSync(downloads).find((it) => it.endsWith(".db"));
      const later = join(home, `copy-${copies++}.db`);
      return name && (renameSync(join(downloads, name), later), twigsIn(later) === 7);
    });
  });
});
