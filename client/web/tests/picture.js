// Makes the manual's pictures of the viewer from real replays: npm run picture
import { join } from "node:path";
import { launchBrowser, ROOT, shows, type, Workshop, world } from "./harness.js";

const browser = await launchBrowser();
const shop = new Workshop(browser);
const page = await shop.openTowerReplay();
await page.getByLabel("Search events").fill("greeting");
await page.keyboard.press("Enter");
await page.locator(".results [role=listitem]").first().click();
await page.keyboard.press("Escape");
await shows(page, ".plan", /./);
await page.waitForTimeout(1500);
await page.screenshot({ path: join(ROOT, "docs/images/viewer.png") });

shop.troupe("run", world("harbour"), "--ticks", 3000, "--seed", 3, "--db", "h.db", "--quiet");
const { web_host_url } = await shop.serve("replay", "h.db", "--serve");
const harbour = await shop.open(web_host_url, { viewport: { width: 1440, height: 1000 } });
await harbour.getByRole("button", { name: "Pause" }).click();
await type(harbour, "seek 1665");
await type(harbour, "view tuck");
await harbour.locator(".belief.false summary", { hasText: "never happened" }).first().click();
await shows(harbour, ".rumour", "made it up");
await harbour.screenshot({ path: join(ROOT, "docs/images/mind.png") });
await shop.close();
await browser.close();
