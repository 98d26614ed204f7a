// Playwright drives only its own build of Firefox, so the one that people have is driven by Puppeteer.
import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";
import { hasColor, PATIENCE_MS, scenariosIn, world, YARD, yardPoint } from "./harness.js";

const findFirefox = "command -v firefox-esr || command -v firefox";
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? execFileSync("sh", ["-c", findFirefox], { encoding: "utf8" }).trim(),
  defaultViewport: { width: 1280, height: 800 },
  timeout: 2 * PATIENCE_MS,
});
const scenario = scenariosIn(browser);

async function open(shop, link, name) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => shop.faults.push(error.message));
  await page.goto(link);
  if (name) await (await page.waitForSelector(".join input")).type(`${name}\n`);
  await shows(page, ".connection", "connected");
  return page;
}

function shows(page, selector, text) {
  const isThere = (selector, text) =>
    [...document.querySelectorAll(selector)].find((each) => each.textContent.includes(text));
  return page.waitForFunction(isThere, { polling: 50 }, selector, text);
}

async function click(page, selector, text) {
  await (await shows(page, selector, text)).click();
}

scenario("Firefox draws a Tiled map, and plays by mouse and keys", async (shop) => {
  const page = await open(shop, (await shop.serve("serve", YARD)).web_url, "ann");
  await hasColor(page, [1.5, 1.5], [0, 200, 0]);
  await hasColor(page, [0.5, 0.5], [200, 100, 0]);
  await hasColor(page, [6.5, 1.5], [5, 62, 15]);
  await page.keyboard.press("ArrowDown");
  await shows(page, ".inspector", "2, 3");
  const { x, y, left, top } = await page.evaluate(yardPoint, [0.5, 0.5]);
  await page.mouse.click(left + x, top + y);
  await click(page, ".menu button", "open chest 1");
  await hasColor(page, [0.5, 0.5], [255, 255, 0]);
  await page.reload();
  await shows(page, ".story", "You open chest 1.");
  await page.close();
});

scenario("Firefox inspects, sets a field and plays a line's sound", async (shop) => {
  const { web_url, web_host_url } = await shop.serve("serve", world("factory"));
  const player = await open(shop, web_url, "ann");
  await shows(player, ".bubble", "Power is back.");
  const host = await open(shop, web_host_url);
  await click(host, ".directory button", "ann");
  await shows(host, ".reason", "ann");
  await host.type(".command", "set world.storm = 5\n");
  await shows(host, ".line-result", "Done at tick");
  await host.close();
  await player.waitForFunction(() => document.querySelector("audio").duration > 1, { polling: 50 });
  await player.close();
});
