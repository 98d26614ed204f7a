// Joins the tower in Chromium at the link that is given, and walks to another room. The tests for Windows run it.
import { launchBrowser, shows, type, Workshop } from "./harness.js";

const browser = await launchBrowser();
const shop = new Workshop(browser);
try {
  const page = await shop.open(process.argv[2], { name: "ann" });
  await type(page, "go to security");
  await shows(page, "body", "the security desk");
} finally {
  await shop.close();
  await browser.close();
}
if (shop.faults.length) throw new Error(shop.faults.join("\n"));
