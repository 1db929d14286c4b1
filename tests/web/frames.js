// Measures a frame of the web client in Chromium, for `scripts/bench frames --web`: frames.js URL FRAMES

import * as s from "./support.js";

const WARM_UP_FRAMES = 60;
const PROFILED_FRAMES = 60;
const [url, count] = [process.argv[2], Number(process.argv[3])];

/** The share of each kind of code in the time for which the page was not idle. */
async function profile(page, session) {
  await session.send("Profiler.enable");
  await session.send("Profiler.start");
  await s.frames(page, PROFILED_FRAMES);
  const nodes = (await session.send("Profiler.stop")).profile.nodes.filter((it) => it.callFrame.functionName !== "(idle)");
  const total = nodes.reduce((sum, it) => sum + it.hitCount, 0);
  const percent = { wasm: 0, javascript: 0, browser: 0 };
  for (const { callFrame, hitCount } of nodes) {
    percent[callFrame.url.includes("wasm") ? "wasm" : callFrame.url ? "javascript" : "browser"] += (100 * hitCount) / total;
  }
  return percent;
}

const cleanUps = [];
try {
  const page = await s.open(await s.launch({ after: (it) => cleanUps.push(it) }), null, { width: 1280, height: 720 });
  await page.evaluateOnNewDocument(() => {
    localStorage.setItem("tickrealm/preferences/graphics.ron", "Low");
    window.draws = 0;
    for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"]) {
      const draw = WebGL2RenderingContext.prototype[name];
      WebGL2RenderingContext.prototype[name] = function (...args) {
        window.draws++;
        return draw.apply(this, args);
      };
    }
  });
  await page.goto(url);
  await s.logIn(page, "watcher");
  await s.reach(page, "playing");
  await page.mouse.move(640, 200);
  // From as far as the camera goes, the whole square is on the screen.
  for (let notch = 0; notch < 8; notch++) {
    await page.mouse.wheel({ deltaY: 200 });
    await s.frames(page, 2);
  }
  await s.frames(page, WARM_UP_FRAMES);

  const session = await page.createCDPSession();
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const totals = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return { ms: 1000 * metrics.find((it) => it.name === "ThreadTime").value, draws: await page.evaluate(() => window.draws) };
  };
  const before = await totals();
  await s.frames(page, count);
  const after = await totals();
  const percent = await profile(page, session);
  console.log(JSON.stringify({ cpu_ms: (after.ms - before.ms) / count, draw_calls: (after.draws - before.draws) / count, percent }));
} finally {
  await Promise.all(cleanUps.map((it) => it()));
}
