// Makes the README's picture of the viewer from a real replay: npm run picture
import { join } from "node:path";
import { launchBrowser, ROOT, shows, Workshop } from "./harness.js";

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
await shop.close();
await browser.close();
