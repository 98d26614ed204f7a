import assert from "node:assert/strict";
import { INN, inspect, launchBrowser, scenariosIn, shows, type } from "./harness.js";

const scenario = scenariosIn(await launchBrowser());
const CHORES = `
kinds: {room: {}, maid: {fields: {dust: {type: int, start: 900}, ill: bool, fed: bool}}}
entities: {hall: {kind: room}, mia: {kind: maid, at: hall}}
actions:
  sweep: {by: maid, effects: dust -= 1, takes: 0.1s}
  eat: {by: maid, effects: fed = true}
goals:
  doze: {for: maid, when: ill, want: fed, priority: 1}
  clean: {for: maid, want: dust = 0, priority: 5}
  recover: {for: maid, when: ill, want: fed, priority: 9}
`;

scenario(
  "while the world runs, the panel keeps its folds, focus and place; a removal is told",
  async (shop) => {
    const { web_host_url } = await shop.serve("serve", shop.write("w.yaml", CHORES));
    const page = await shop.open(web_host_url, { viewport: { width: 1000, height: 430 } });
    await inspect(page, "mia");
    const summary = page.getByText("2 goals at rest");
    await summary.click({ delay: 900 }); // the panel is drawn again between down and up
    await page.locator(".inspector").evaluate((panel) => (panel.scrollTop = 60));
    const before = await page.locator(".inspector pre").textContent();
    await page.waitForFunction(
      (text) => document.querySelector(".inspector pre").textContent !== text,
      before,
    );
    assert.equal(await page.locator(".inspector").evaluate((panel) => panel.scrollTop > 0), true);
    assert.ok(await summary.evaluate((each) => each === document.activeElement && each.parentElement.open));
    assert.deepEqual(await page.locator("details .goals b").allTextContents(), ["recover", "doze"]);
    await type(page, "set remove mia");
    await shows(page, ".notice", "It was removed at");
    await shows(page, ".story", "is removed");
  },
);

scenario(
  "a search covers everyone unless asked, finds dialogues by name, and leaves the plan in view",
  async (shop) => {
    const page = await shop.openTowerReplay();
    const results = page.locator(".results [role=listitem]");
    const find = async (text) => {
      await page.getByLabel("Search events").fill(text);
      for (let press = 0; press < 2; press++) await page.keyboard.press("Enter");
    };
    await find("greeting");
    await results.getByText("You must be").click();
    await shows(page, ".heading h2", "Greta");
    assert.equal(await results.getByText("You must be").count(), 1);
    const [list, panel] = await Promise.all(
      [".results", ".inspector"].map((part) => page.locator(part).boundingBox()),
    );
    assert.ok(list.x + list.width <= panel.x);
    await find("takes the blue");
    await shows(page, ".results", "Ada takes the blue key card.");
    await page.getByRole("button", { name: "Only greta" }).click();
    await shows(page, ".results", "Nothing found.");
    await page.keyboard.press("Escape");
    await page.locator(".results").waitFor({ state: "hidden" });
  },
);

scenario("typing searches, Enter selects the one match, and `why` and the list reach all", async (shop) => {
  const page = await shop.openTowerReplay();
  const close = () => page.getByLabel("Close", { exact: true }).click();
  await page.getByLabel("Search events").pressSequentially("takes the blue");
  await shows(page, ".results", "Ada takes the blue key card.");
  await page.getByLabel("Search events").clear();
  await page.locator(".results").waitFor({ state: "hidden" });
  await page
    .locator(".directory section", { hasText: /^world/ })
    .getByRole("button")
    .click();
  await shows(page, ".heading", "world · world");
  await close();
  await page.getByLabel("Find").fill("gret");
  await page.keyboard.press("Enter");
  await shows(page, ".heading h2", "Greta");
  await type(page, "why ada");
  await shows(page, ".heading h2", "Ada");
  await type(page, "/why Greta --chain");
  await shows(page, ".heading h2", "Greta");
  await type(page, "why nobody");
  await shows(page, ".line-refusal", 'Nothing is called "nobody".');
});

scenario("a seek brings the story up to there, a step goes back, and the end shows", async (shop) => {
  const page = await shop.openTowerReplay();
  await type(page, "seek 900");
  await shows(page, ".story", "You must be ann.");
  for (let click = 0; click < 3; click++) await page.getByLabel("Step back").click();
  await shows(page, ".clock", "tick 897");
  await type(page, "seek 100");
  await page.getByText("You must be ann.").waitFor({ state: "detached" });
  await shows(page, ".story", "Ada takes the blue key card.");
  await type(page, "seek 1495");
  await page.getByRole("button", { name: "Resume" }).click();
  await shows(page, ".banner", "The replay has ended.");
  await page.getByRole("button", { name: "Play again" }).click();
  await page.locator(".banner").waitFor({ state: "hidden" });
});

scenario("under --watch, errors stay in view until they are mended", async (shop) => {
  const { web_host_url } = await shop.serve("serve", shop.write("inn.yaml", INN), "--watch");
  const page = await shop.open(web_host_url);
  await shows(page, "header", "files are good");
  shop.write("inn.yaml", INN.replace("mugs += 1", "mug += 1").replace("then: pour", "then: poor"));
  await shows(page, ".problems li", "poor");
  await page.reload();
  await shows(page, "header", "files not loaded");
  assert.equal(await page.locator(".problems li").count(), 2);
  shop.write("inn.yaml", INN);
  await shows(page, "header", "files are good");
  assert.equal(await page.locator(".problems li").count(), 0);
});
