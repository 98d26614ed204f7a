import assert from "node:assert/strict";
import { join } from "node:path";
import { hasColor, inspect, launchBrowser, ROOT, scenariosIn, shows, type } from "./harness.js";

const scenario = scenariosIn(await launchBrowser());
const MARBLE = `
kinds:
  room: {}
  toy: {}
  container: {conceals: true}
  child: {learns: [toy.at, child.at]}
entities:
  nursery: {kind: room}
  garden: {kind: room}
  attic: {kind: room}
  basket: {kind: container, at: nursery}
  box: {kind: container, at: nursery}
  sally: {kind: child, at: nursery}
  anne: {kind: child, at: nursery}
  stranger: {kind: child, at: attic}
  marble: {kind: toy, at: sally}
actions:
  walk: {by: child, with: {to: room}, effects: at = to, takes: 1s}
  stow: {by: child, with: {t: toy, c: container}, needs: [t.at = self, c.at = at], effects: t.at = c}
  take_out: {by: child, with: {t: toy, c: container}, needs: [c.at = at, t.at = c], effects: t.at = self}
goals:
  tidy_up: {for: sally, when: world.seconds = 0, want: [marble.at = basket, at = garden]}
  prank: {for: anne, when: [truth(sally.at = garden), marble.at = basket], want: marble.at = box}
  play: {for: sally, when: world.seconds >= 5, want: marble.at = self}
`;
// Lou lies to Meg about a theft and about the wolf, and Meg passes both on to Hal.
const RUMOUR = `
map: {size: [12, 7]}
kinds:
  person: {sight: 2, remembers: 4, learns: [wolf.pos, cat.pos]}
  wolf: {}
  cat: {}
  theft: {is: deed, title: $actor stole the eggs}
entities:
  wolf: {kind: wolf, pos: [11, 6]}
  tib: {kind: cat, pos: [11, 0]}
  lou: {kind: person, title: Lou, pos: [0, 3]}
  meg: {kind: person, title: Meg, pos: [1, 3]}
  hal: {kind: person, title: Hal, pos: [2, 3]}
actions:
  lie:
    by: lou
    takes: 1s
    effects: [spawn theft as t with actor = wolf, memories.deeds += t, meg.memories.deeds += t, "inform meg that wolf.pos = [8, 1]"]
  retell: {by: meg, with: {t: theft}, takes: 1s, effects: [hal.memories.deeds += t, inform hal of wolf.pos]}
goals:
  mischief: {for: lou, do: lie, cooldown: 1h}
  gossip: {for: meg, with: {t: theft}, when: t in memories.deeds, want: t in hal.memories.deeds}
`;

/** Gives a function that waits for a frame whose texts on the stage pass a test, and resolves to them. */
async function stageTexts(page) {
  await page.evaluate(() => {
    const { prototype } = window.CanvasRenderingContext2D;
    const { fillText, setTransform } = prototype;
    prototype.setTransform = function (...values) {
      window.texts = [];
      setTransform.apply(this, values);
    };
    prototype.fillText = function (text, ...place) {
      window.texts.push(text);
      fillText.call(this, text, ...place);
    };
  });
  return async (pattern) => {
    await page.waitForFunction((wanted) => window.texts?.some((text) => wanted.test(text)), pattern);
    return page.evaluate(() => window.texts);
  };
}

scenario("in a replay of rooms, the stage and the panel show a false belief", async (shop) => {
  shop.troupe("run", shop.write("w.yaml", MARBLE), "--ticks", 200, "--db", "m.db");
  const page = await shop.open((await shop.serve("replay", "m.db", "--serve")).web_host_url);
  const drawn = await stageTexts(page);
  await page.getByRole("button", { name: "Pause" }).click();
  await type(page, "seek 110");
  await inspect(page, "sally");
  const ground = page.locator("section:has(> .plan) + section .belief.false");
  await ground.getByText("marble is in basket").click();
  await shows(page, ".belief.false", "truly in box");
  await shows(page, ".tellers", "At tick 1, sally last saw it.");
  assert.ok((await drawn(/^sally$/)).includes("stranger"));

  await page.getByRole("button", { name: "See the world as sally does" }).click();
  const texts = await drawn(/^× marble · 5 s ago · truly in box$/);
  assert.ok(texts.includes("anne") && texts.includes("4 s ago") && !texts.includes("stranger"), `${texts}`);
  await type(page, "seek 15");
  await drawn(/^marble · just now$/);
  await page.getByLabel("See everything").click();
  await drawn(/^stranger$/);

  await type(page, "view basket");
  await shows(page, ".line-refusal", "basket has no beliefs");
  await type(page, "view nobody");
  await shows(page, ".line-refusal", "nobody");
});

scenario("live on a map, a rumour is traced back to the lie", async (shop) => {
  const page = await shop.open((await shop.serve("serve", shop.write("w.yaml", RUMOUR))).web_host_url);
  const drawn = await stageTexts(page);
  await type(page, "view hal");
  await shows(page, ".view-bar", "As Hal believes it");
  assert.ok(!(await drawn(/^× wolf · \d+ s$/)).includes("tib"));
  await hasColor(page, [2.5, 4.5], [26, 33, 43]);
  await hasColor(page, [6.5, 5.5], [12, 16, 26]); // beyond his sight

  await page.getByText("1 out of sight, 1 false").click();
  await page.locator(".belief.false", { hasText: "truly at 11, 6" }).getByText("is at 8, 1").click();
  await shows(page, ".tellers li:first-child", /At tick \d+, meg told hal/);
  await shows(page, ".tellers li:last-child:has(.flag)", "lou claimed to meg, falsely");

  const isTree = async () => {
    await shows(page, ".rumour > li > div", /^Louliemade it up · tick \d+$/);
    await shows(page, ".rumour > li > ul > li > div", /^Megtick \d+$/);
    await shows(page, ".rumour > li > ul > li > ul > li", /^Haltick \d+$/);
  };
  await page.locator(".belief.false").getByText("wolf stole the eggs").click();
  await isTree();
  await type(page, "view");
  await drawn(/^tib$/);
  await page.getByLabel("Close", { exact: true }).click();
  await page.locator(".directory").getByRole("button", { name: "wolf stole the eggs" }).click();
  await shows(page, ".notice", "This never happened.");
  await isTree();
});

scenario("the panel gives root causes, chains and rules, and the story a lost plan", async (shop) => {
  const script = shop.write("s.txt", "30 host set blue_card.at = boris\n300 host set red_card.at = none");
  shop.troupe("run", join(ROOT, "worlds/tower"), "--ticks", 320, "--script", script, "--db", "t.db");
  const page = await shop.open((await shop.serve("replay", "t.db", "--serve")).web_host_url);
  await page.getByRole("button", { name: "Pause" }).click();
  await type(page, "seek 28");
  await inspect(page, "Ada");
  await type(page, "step 5");
  await shows(page, ".line-replan", /Ada gives up the plan for read_up: step \d+, walk\(office\), needs/);
  await shows(page, ".reason", "Because the host changed blue_card.at from ada to boris");
  await type(page, "seek 320");
  await shows(page, ".chain li", "which no action of");
  const headline = await page.locator(".reason").textContent();
  assert.ok(!(await page.locator(".goals").first().innerText()).includes(headline));

  shop.troupe("run", join(ROOT, "tests/worlds/fair"), "--ticks", 5, "--db", "f.db");
  const fair = await shop.open((await shop.serve("replay", "f.db", "--serve")).web_host_url);
  await inspect(fair, "gus");
  await fair.getByText("Rules", { exact: true }).click();
  await shows(fair, ".sentences li", /^listen /);
});

scenario("a player who remembers has a journal, and no field for where they face", async (shop) => {
  const { web_url } = await shop.serve("serve", join(ROOT, "tests/worlds/fair"));
  const page = await shop.open(web_url, { name: "ann" });
  await page.getByLabel("journal").click();
  await shows(page, ".line-tell", /remember/);
  await shows(page, ".inspector dt", "unease");
  assert.equal(await page.locator(".inspector dt", { hasText: "facing" }).count(), 0);

  const own = "world: {player: {kind: guest}}\nkinds: {guest: {fields: {facing: [north, south]}}}";
  const other = await shop.serve("serve", shop.write("w.yaml", own), "--no-record");
  const plain = await shop.open(other.web_url, { name: "ann" });
  await shows(plain, ".inspector dt", "facing");
  await shows(plain, ".suggestions", "help");
  assert.ok(await plain.getByLabel("journal").isHidden());
});
