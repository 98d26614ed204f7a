// Makes the README's picture of the viewer from a real replay: npm run picture
import { join } from "node:path";
import { inspect, launchBrowser, ROOT, shows, type, Workshop, world } from "./harness.js";

const browser = await launchBrowser();
const shop = new Workshop(browser);
shop.troupe(
  "run",
  world("tower"),
  "--ticks",
  1500,
  "--script",
  shop.write("s.txt", "0 ann join"),
  "--db",
  "t.db",
);
const page = await shop.open((await shop.serve("replay", "t.db", "--serve")).web_host_url);
for (const command of ["pause", "seek 430", "speed 5", "resume"]) await type(page, command);
await inspect(page, "Greta");
await shows(page, ".story", /Do keep up|Through here|This way/);
await page.getByRole("button", { name: "Pause" }).click();
await page.waitForTimeout(1500);
await page.screenshot({ path: join(ROOT, "docs/images/viewer.png") });
await shop.close();
await browser.close();
