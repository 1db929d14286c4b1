// Starts servers, browsers and native players on loopback, and waits on their state.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import puppeteer from "puppeteer-core";

/** `scripts/test-web` sets these. */
const { TICKREALM_PROGRAM: PROGRAM, TICKREALM_WEB_CLIENT: CLIENT } = process.env;
/** Only a test that has failed waits this long. */
const PATIENCE = 240_000;
export const PASSWORD = "correct horse";
export const PHONE = { width: 390, height: 844, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
export const DESKTOP = { width: 1024, height: 600 };

/** Calls `found` until it gives something. */
export async function until(what, found) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(100)) {
    const value = await found();
    if (value) {
      return value;
    }
  }
  throw new Error(`Waited in vain for ${what}.`);
}

export function tempFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), "tickrealm-web-"));
  // Hooks run in the order in which they are added, and this one must come after the processes have ended.
  test.after(() => test.after(() => rmSync(folder, { recursive: true, force: true })));
  return folder;
}

function environment(home) {
  return { ...process.env, TICKREALM_HOME: home, TICKREALM_PASSWORD: PASSWORD };
}

export function run(home, ...args) {
  return execFileSync(PROGRAM, args, { cwd: home, env: environment(home), encoding: "utf8" });
}

export function start(test, home, program, args) {
  const child = spawn(program, args, { cwd: home, env: environment(home), stdio: ["pipe", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const stop = () => (child.kill(), exited);
  test.after(stop);
  return { child, stop, lines: createInterface(child.stdout) };
}

export async function serve(test, home, ...args) {
  const plain = args.includes("--domain") ? [] : ["--plain"];
  const listen = args.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
  const { lines, stop } = start(test, home, PROGRAM, ["serve", "--web", CLIENT, ...plain, ...listen, ...args]);
  const [line = assert.fail("The server did not start.")] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  const address = line.split("//")[1];
  return { address, url: `http://${address}/`, stop };
}

/** A native player. `view` is what it saw last, and `heard` all else that it was sent. */
export async function nativePlayer(test, home, server, name) {
  const { child, lines } = start(test, home, PROGRAM, ["agent", `ws://${server.address}`, "--name", name]);
  const player = { heard: [], act: (action, args) => child.stdin.write(`${JSON.stringify({ action, args })}\n`) };
  lines.on("line", (line) => {
    const message = JSON.parse(line);
    message.type === "view" ? (player.view = message) : player.heard.push(line);
  });
  await until(`${name} to arrive`, () => player.view);
  return player;
}

export function startBots(test, home, server, count) {
  return start(test, home, PROGRAM, ["bots", `ws://${server.address}`, "--count", String(count), "--db", "tickrealm.db"]);
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((it) => once(it, "listening")));
  const ports = servers.map((it) => it.address().port);
  await Promise.all(servers.map((it) => once(it.close(), "close")));
  return ports;
}

export function bundle(home, ...args) {
  run(home, "web", "bundle", ...args, "--web", CLIENT, "--out", "site");
  return join(home, "site");
}

/** A plain file host, which serves `folder` under a sub-path. */
export async function hostFiles(test, folder) {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
  const server = createServer((request, response) => {
    const path = join(folder, new URL(request.url, "http://host").pathname.replace("/game/", "/").replace(/\/$/, "/index.html"));
    response.writeHead(existsSync(path) ? 200 : 404, { "content-type": types[extname(path)] ?? "application/octet-stream" });
    response.end(existsSync(path) ? readFileSync(path) : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => (server.close(), server.closeAllConnections()));
  return `http://127.0.0.1:${server.address().port}/game/`;
}

export function writeGame(home, text) {
  mkdirSync(join(home, "game"), { recursive: true });
  writeFileSync(join(home, "game/game.ron"), text);
  return "game";
}

function onPath(name) {
  return process.env.PATH.split(delimiter).map((folder) => join(folder, name)).find(existsSync);
}

/** It has a window, since only then can it draw with Mesa, which is several times as fast as its own fallback. */
export async function launch(test, ...args) {
  const browser = await puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    headless: false,
    protocolTimeout: PATIENCE,
    // With these, a hidden tab would not be treated as a player's is.
    ignoreDefaultArgs: ["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding"],
    args: [
      ...["--use-gl=angle", "--use-angle=gl", "--ignore-gpu-blocklist", "--window-size=1100,1000"],
      ...["--disable-quic", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ...args,
    ],
  });
  test.after(() => browser.close());
  return browser;
}

/** A tab. What it logs as an error, such as a breach of the security policy, is kept in `errors`. */
export async function open(browser, url, viewport = DESKTOP) {
  const page = await browser.newPage();
  page.errors = [];
  page.on("console", (it) => it.type() === "error" && page.errors.push(it.text()));
  page.on("pageerror", (error) => page.errors.push(String(error)));
  page.setDefaultTimeout(PATIENCE);
  await page.setViewport(viewport);
  if (url) {
    await page.goto(url);
  }
  return page;
}

export function text(page, selector) {
  return page.$eval(selector, (it) => it.textContent);
}

export function stateOf(page) {
  return page.evaluate(() => document.body.dataset.state);
}

/** Waits until the page is in the state `wanted`, and fails at once if it has failed. */
export async function reach(page, wanted) {
  await until(`the state ${wanted}`, async () => {
    const state = await stateOf(page);
    if (state === "failed" && wanted !== "failed") {
      throw new Error(`${await text(page, "#message")}\n${await text(page, "#details")}`);
    }
    return state === wanted;
  });
}

export async function frames(page, count) {
  await page.evaluate(async (count) => {
    for (let frame = 0; frame < count && document.body.dataset.state !== "failed"; frame++) {
      await new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 30_000)));
    }
  }, count);
}

export async function logIn(page, name, mode = "Register", password = PASSWORD) {
  await reach(page, "login");
  await page.$eval(`[value=${mode}]`, (it) => it.click());
  for (const [selector, value] of [["#name", name], ["#password", password], ["#second", password]]) {
    await page.$eval(selector, (it, value) => (it.value = value), value);
  }
  // A click could miss, since the button moves when the progress bar appears.
  await page.focus("#play");
  await page.keyboard.press("Enter");
}

/** The HUD must first see the pointer arrive, and a press that spans slow frames would count as holding. */
export async function click(page, x, y, button = "left") {
  await page.mouse.move(x, y);
  await frames(page, 2);
  await page.mouse.click(x, y, { button });
  await frames(page, 2);
}

export async function tap(page, x, y) {
  const session = await page.createCDPSession();
  const touch = (type, touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await Promise.all([touch("touchStart", [{ x, y }]), touch("touchEnd", [])]);
  await frames(page, 4);
  await session.detach();
}

/** How many of `item` the characters in a save carry, at its last commit. */
export function carried(home, item, save = "tickrealm.db") {
  const inventories = run(home, "export", "--db", save).split("\n").filter((it) => it.includes('"items.inventory"'));
  const stacks = inventories.join().matchAll(new RegExp(`item:"${item}",count:(\\d+)`, "g"));
  return [...stacks].reduce((sum, [, count]) => sum + Number(count), 0);
}
