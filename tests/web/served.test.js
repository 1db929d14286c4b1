// A player in Chromium and a native one, on a real server.

import assert from "node:assert/strict";
import { test } from "node:test";

import { clickUntil, isTyping, pixelOf, restingTile, say, seen, writeField } from "./game.js";
import * as s from "./support.js";

const FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
/** Where these are in a window of the size `DESKTOP`. */
const HUD = { firstSlot: [815, 265], settings: [807, 78], accountTab: [604, 122], logOut: [195, 179] };

async function setUp(t, ...browserArguments) {
  const home = s.tempFolder(t);
  const server = await s.serve(t, home, writeField(home));
  const [bob, browser] = await Promise.all([s.nativePlayer(t, home, server, "Bob"), s.launch(t, ...browserArguments)]);
  bob.act("tiles.walk", [3, 3]);
  return { home, server, bob, browser };
}

test("a player on a computer", async (t) => {
  const { home, server, bob, browser } = await setUp(t, ...FAKE_MICROPHONE);
  const page = await s.open(browser);
  await page.evaluateOnNewDocument(() => {
    localStorage.setItem("tickrealm/preferences/sound.ron", "(voice_chat: true)");
    const { copyTo } = AudioData.prototype;
    AudioData.prototype.copyTo = function (samples, options) {
      copyTo.call(this, samples, options);
      window.loudestVoice = Math.max(window.loudestVoice ?? 0, ...samples);
    };
  });
  await page.goto(server.url);
  const ada = () => seen(bob, "Ada");

  await t.test("registers, walks, fights, reloads, and still has the loot", async () => {
    await s.logIn(page, "Ada");
    await s.reach(page, "playing");
    await s.until("Bob to see Ada", ada);
    await clickUntil(page, bob, () => [1, 0], 0, "Ada to walk", () => ada().at[0] === 1);
    // The rat steps aside if a click misses it and Ada walks onto its tile. Its loot falls where it was last.
    let ratTile;
    const rat = () => (ratTile = seen(bob, "Rat")?.at ?? ratTile);
    await clickUntil(page, bob, rat, 0.4, "the rat to die", () => !seen(bob, "Rat"));
    await clickUntil(page, bob, rat, 0.1, "the crown to be taken", () => s.carried(home, "crown") === 1);

    await page.reload();
    await s.reach(page, "playing");
    await s.until("the crown to be worn", async () => {
      await s.click(page, ...HUD.firstSlot);
      return JSON.stringify(ada()?.components["items.equipment"] ?? "").includes("crown");
    });
  });

  await t.test("chats with a native player", async () => {
    await say(page, "Grüße, <b>Bob</b>");
    await s.until("Bob to hear it", () => bob.heard.some((it) => it.includes("Grüße, <b>Bob</b>")));
  });

  await t.test("talks, and hears the same packets from a native player", async () => {
    bob.act("online.join_voice", true);
    const packets = () => bob.heard.map((it) => JSON.parse(it)).filter((it) => it.name === "online.speech");
    await page.keyboard.down("v");
    await s.until("speech to reach Bob", () => packets().length >= 50);
    await page.keyboard.up("v");
    const recorded = packets().map((it) => it.data.packet);
    let next = 0;
    await s.until("the page to hear Bob", () => {
      bob.act("online.speak", recorded[next++ % recorded.length]);
      return page.evaluate(() => window.loudestVoice > 0.01);
    });
  });

  await t.test("goes on gathering in a hidden tab, which comes back by itself after a restart", async () => {
    await clickUntil(page, bob, () => [-2, 0], 0.4, "the first twig", () => s.carried(home, "twig") > 0);
    const other = await s.open(browser);
    await s.until("the tab to be hidden", () => page.evaluate(() => document.hidden));
    const before = s.carried(home, "twig");
    await s.until("more twigs", () => s.carried(home, "twig") > before + 1);

    await server.stop();
    await s.reach(page, "reconnecting");
    await s.until("a reason", async () => (await s.text(page, "#message")).includes("cannot be reached"));
    assert.deepEqual(page.errors.filter((it) => !it.includes("WebSocket connection")), []);
    await s.serve(t, home, "game", "--listen", server.address);
    await s.reach(page, "playing");
    assert.ok(await page.evaluate(() => document.hidden));
    await other.close();
  });

  await t.test("logs out, which makes the token useless", async () => {
    const session = () => page.evaluate(() => localStorage.getItem("tickrealm/session/"));
    const token = await session();
    assert.equal(JSON.parse(token).world, "main");
    await page.bringToFront();
    await s.until("the click on Log out", async () => {
      await page.keyboard.press("Escape");
      for (const place of [HUD.settings, HUD.accountTab, HUD.logOut]) {
        await s.click(page, ...place);
      }
      return (await s.stateOf(page)) !== "playing";
    });
    await s.reach(page, "login");
    assert.deepEqual([await s.text(page, "#message"), await session()], ["You have logged out.", null]);

    await page.evaluate((token) => localStorage.setItem("tickrealm/session/", token), token);
    await page.reload();
    await s.reach(page, "login");
    assert.match(await s.text(page, "#message"), /expired/);
    await s.logIn(page, "Ada", "Password", "not the password");
    await s.until("a refusal", async () => (await s.text(page, "#message")) === "Wrong name or password.");
  });

  await t.test("is told of a lost graphics context", async () => {
    await page.$eval("#game", (it) => it.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());
    await s.reach(page, "failed");
    assert.match(await s.text(page, "#message"), /graphics/);
    assert.ok(await page.$eval("#reload", (it) => it.checkVisibility()));
  });
});

test("a player on a phone taps to walk, and chats with the system's keyboard", async (t) => {
  const { server, bob, browser } = await setUp(t);
  const page = await s.open(browser, server.url, s.PHONE);
  await s.logIn(page, "Ada");
  await s.reach(page, "playing");
  await s.until("Bob to see Ada", () => seen(bob, "Ada"));
  await s.until("Ada to walk", async () => {
    await s.tap(page, ...pixelOf(page, await restingTile(page, bob), [1, -1], 0));
    return String(await restingTile(page, bob)) === "1,-1,0";
  });

  const [chatTab, chatField] = [[335, 814], [200, 708]];
  await s.tap(page, ...chatTab);
  await s.tap(page, ...chatField);
  assert.ok(await isTyping(page));
  await page.keyboard.type("Grüße, Bpb");
  // A phone's keyboard corrects a word by replacing it.
  await page.$eval("#typing", (it) => ((it.value = it.value.replace("Bpb", "Bob")), it.dispatchEvent(new Event("input"))));
  await page.keyboard.press("Enter");
  await s.until("Bob to hear it", () => bob.heard.some((it) => it.includes('"Grüße, Bob"')));
  assert.deepEqual(page.errors, []);
});

test("a player is told their place in the queue, and enters when those ahead have left", async (t) => {
  const home = s.tempFolder(t);
  const [server, browser] = await Promise.all([s.serve(t, home, writeField(home), "--limit", "admissions_per_second=1"), s.launch(t)]);
  const [bob, page] = await Promise.all([s.nativePlayer(t, home, server, "Bob"), s.open(browser, server.url)]);
  const bots = s.startBots(t, home, server, 200);
  await s.until("the first bot to enter", () => JSON.stringify(bob.view).includes('"bot'));

  await s.logIn(page, "Ada");
  await s.until("her place", async () => /^You are number \d+ in the queue\.$/.test(await s.text(page, "#message")));
  await bots.stop();
  await s.reach(page, "playing");
});

test("the page says what is wrong, and a title stays text", async (t) => {
  const home = s.tempFolder(t);
  const title = "<img src=x>\"</title>";
  const [server, browser] = await Promise.all([s.serve(t, home, writeField(home, title)), s.launch(t)]);

  const blind = await s.open(browser);
  await blind.evaluateOnNewDocument(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await blind.goto(server.url);
  await s.reach(blind, "failed");
  assert.match(await s.text(blind, "#message"), /needs WebGL2/);
  assert.deepEqual([await blind.title(), await s.text(blind, "#title")], [title, title]);

  const sideways = await s.open(browser, server.url, { ...s.PHONE, width: 844, height: 390 });
  await s.logIn(sideways, "Ada", "Register", "short");
  await s.until("a refusal", () => s.text(sideways, "#message"));
  assert.ok(await (await sideways.$("#message")).isIntersectingViewport({ threshold: 0.9 }));
  await sideways.close();

  const offline = await s.open(browser);
  await offline.setRequestInterception(true);
  offline.on("request", (it) => (it.url().endsWith(".wasm") ? it.abort() : it.continue()));
  await offline.goto(server.url);
  await s.reach(offline, "failed");
  assert.match(await s.text(offline, "#message"), /could not be downloaded/);
});
