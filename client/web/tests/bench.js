// Prints a table for tests/bench/viewer_bench.py, which passes a large world.
import { launchBrowser, Workshop, world } from "./harness.js";

const FRAMES = 180;
const IDLE_MS = 3000;

async function metricsOf(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
}

/** The main thread's milliseconds for the work, which other programs disturb less than they do the clock. */
async function withCpuMs(page, work) {
  const busySeconds = await metricsOf(page);
  const before = await busySeconds();
  const result = await work();
  return [result, ((await busySeconds()) - before) * 1000];
}

async function firstScreenMs(page) {
  await page.addInitScript(() => {
    new window.MutationObserver(() => {
      if (document.querySelector(".directory button")) window.shownAt ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
  });
  await page.reload();
  return (await page.waitForFunction(() => window.shownAt)).jsonValue();
}

/** Zooms in and out by the wheel on every frame, around a point that wanders, which pans too. */
function framesPerSecond(page, zoomIn) {
  return page.evaluate(
    async ([frames, first]) => {
      const canvas = document.querySelector("canvas");
      const wheel = (deltaY, clientX) =>
        canvas.dispatchEvent(new window.WheelEvent("wheel", { deltaY, clientX, clientY: 300 }));
      wheel(-first, 400);
      const start = performance.now();
      for (let frame = 0; frame < frames; frame++) {
        wheel(frame % 30 < 15 ? -8 : 8, 300 + frame);
        await new Promise(requestAnimationFrame);
      }
      return (frames * 1000) / (performance.now() - start);
    },
    [FRAMES, zoomIn],
  );
}

async function frameFigures(page, zoomIn) {
  const [rate, cpuMs] = await withCpuMs(page, () => framesPerSecond(page, zoomIn));
  return `${rate.toFixed(0)} frames/s, at ${(cpuMs / FRAMES).toFixed(1)} ms of CPU each`;
}

const browser = await launchBrowser();
const shop = new Workshop(browser);
const row = (label, figure, target) => console.log(`| ${label} | ${figure} | ${target} |`);
console.log("| the viewer | measured | target |\n|---|--:|--:|");

const tower = await shop.open((await shop.serve("serve", world("tower"))).web_host_url);
row("first screen of the tower", `${(await firstScreenMs(tower)).toFixed(0)} ms`, "200 ms");
await tower.getByRole("button", { name: "Pause" }).click();
await tower.waitForTimeout(1500);
const [, idleMs] = await withCpuMs(tower, () => tower.waitForTimeout(IDLE_MS));
row("the page's CPU while nothing happens", `${((idleMs / IDLE_MS) * 100).toFixed(2)}%`, "about 0");

const crowd = await shop.open(
  (await shop.serve("serve", process.argv[2], "--db", "crowd.db", "--threads", 1)).web_host_url,
);
row("first screen of villages with 10,000 entities", `${(await firstScreenMs(crowd)).toFixed(0)} ms`, "");
row("panning and zooming with all of them in view", await frameFigures(crowd, 0), "60");
row("the same, close enough for glyphs", await frameFigures(crowd, 1200), "60");
console.log(
  "\nHeadless Chromium at 1280x800 without a GPU, as host of a live session on the same cores. The first screen counts from the start of loading the page.",
);
await shop.close();
await browser.close();
