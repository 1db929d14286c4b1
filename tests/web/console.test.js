// The console, used as an operator would use it on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import * as s from "./support.js";

const GAME = `(
  settings: (clocks: (tick_ms: 100)),
  players: {"player": (name: "Hero", start: (0, 0))},
  items: {"sword": (name: "Sword")},
  grounds: {"grass": (color: "#55aa55")},
  legends: {"field": (tiles: {'.': (ground: "grass")})},
  maps: {"field": (origin: (-1, -1), legend: "field", rows: ["...", "...", "..."])},
)`;
const RUDE = `<img src=x onerror="document.title='broken'">`;

/** Clicks the link or button with this text, and waits for the next page. */
async function press(page, label, within = "body") {
  const found = await page.evaluateHandle(
    (label, within) => [...document.querySelectorAll(`${within} :is(a, button)`)].find((it) => it.textContent === label),
    label,
    within,
  );
  await Promise.all([page.waitForNavigation(), found.click()]);
  const spill = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  assert.equal(spill, 0, `${page.url()} is wider than the screen`);
}

async function submit(page, action, label, fields) {
  const form = `form[action$="${action}"]`;
  await page.$eval(form, (it) => it.closest("details")?.setAttribute("open", ""));
  for (const [name, value] of Object.entries(fields)) {
    await page.type(`${form} [name=${name}]`, value);
  }
  await press(page, label, form);
}

function swords(player) {
  return player.view.inventory.filter((it) => it.item === "sword");
}

test("an operator traces an item, mends its owner, deals with a report and makes a backup", async (t) => {
  const home = s.tempFolder(t);
  s.run(home, "password", "Boss", "--create");
  s.run(home, "operator", "Boss");
  const server = await s.serve(t, home, s.writeGame(home, GAME));
  const [ada, eve] = [await s.nativePlayer(t, home, server, "Ada"), await s.nativePlayer(t, home, server, "Eve")];
  const page = await s.open(await s.launch(t), `${server.url}admin`, s.PHONE);
  await submit(page, "login", "Log in", { name: "Boss", password: s.PASSWORD });
  // The login page's own status is logged as an error.
  page.errors.length = 0;
  await s.until("the plots", async () => (await page.reload(), page.$("svg path[d^=M]")));
  assert.match(await s.text(page, "table"), /mainrunning/);

  await press(page, "Players");
  await press(page, "Ada");
  await press(page, "Mend");
  await submit(page, "give", "Give", { item: "sword", reason: "A prize" });
  assert.match(await s.text(page, ".done"), /give 1 × sword/);
  await s.until("Ada's sword", () => swords(ada).length);
  const drop = swords(ada)[0].offers.find((it) => it.label === "Drop");
  ada.act(drop.action, drop.args);
  const take = await s.until("the pile", () => eve.view.entities.flatMap((it) => it.offers).find((it) => it.label === "Take"));
  eve.act(take.action, take.args);
  eve.act("online.say", ["Nearby", RUDE]);
  await s.until("Eve's words", () => ada.heard.some((it) => it.includes("onerror")) && swords(eve).length);
  ada.act("online.report", { name: "Eve", offence: "Scam", comment: RUDE });

  await press(page, "History");
  await submit(page, "history", "Search", { item: "sword" });
  await s.until("the last move", async () => (await page.reload(), (await s.text(page, "tbody")).includes("Eve (inventory)")));
  await press(page, "Mend", "tbody tr:nth-child(2)");
  await press(page, "Preview going back to before that move");
  assert.match(await s.text(page, "main"), /nothing has been changed/);
  const duplicated = await page.$$eval("td[data-label=Duplicated]", (cells) => cells.map((it) => it.textContent));
  assert.deepEqual(duplicated, ["1"]);
  await submit(page, "rollback", "Roll back", { reason: "She was tricked" });
  await s.until("Ada to have it again", () => swords(ada).length);

  await press(page, "Mend");
  const inventory = 'form:has([name=key][value="items.inventory"])';
  await page.$eval(`${inventory} textarea`, (it) => {
    it.closest("details").open = true;
    it.value = it.value.replace(/Some\(\(item:"sword".*?\)\)/, "$&,$&");
  });
  await page.type(`${inventory} [name=reason]`, "A spare");
  await press(page, "Set", inventory);
  assert.equal(await s.text(page, 'td[data-label="Would have"]'), "2");
  await press(page, "Confirm");
  await s.until("her spare", () => swords(ada).length === 2);

  await press(page, "Reports");
  await press(page, "Read");
  assert.equal(await s.text(page, "td[data-label=Text]"), RUDE);
  assert.equal(await page.$("main img"), null);
  await submit(page, "warn", "Warn", { text: "Give it back", reason: "A scam" });
  await s.until("the warning", () => eve.view.me.components["online.notices"]?.warning === "Give it back");
  await submit(page, "close", "Close the report", { reason: "Warned" });
  assert.match(await s.text(page, "main"), /The report is closed.*None/);

  await press(page, "Backups");
  await press(page, "Back up now");
  assert.match(await s.text(page, "td[data-label=Recount]"), /^3 items, as the ledger says/);
  await press(page, "Server");
  await submit(page, "announce", "Announce", { text: "All is well" });
  await s.until("the announcement", () => ada.heard.some((it) => it.includes("All is well")));
  await press(page, "Actions");
  assert.match(await s.text(page, "tbody"), /BossAdaroll back to .*She was tricked/);
  await page.setViewport({ ...s.PHONE, width: 1000 });
  await press(page, "Actions");
  assert.deepEqual(page.errors, []);
  await press(page, "Log out");
  assert.equal(await page.$("nav"), null);
});
