import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  hasColor,
  INN,
  launchBrowser,
  PHONE,
  scenariosIn,
  shows,
  type,
  world,
  YARD,
  yardPoint,
} from "./harness.js";

const scenario = scenariosIn(await launchBrowser());
const [FLOOR, DARK_FLOOR, WALL, CHEST] = [
  [0, 200, 0],
  [5, 62, 15],
  [200, 200, 200],
  [200, 100, 0],
];
const FIELD = `
world: {player: {kind: hiker, pos: [30, 30]}}
map: {size: [60, 60]}
kinds: {hiker: {speed: 20, fields: {naps: int}}, bee: {roam: {}}}
scatter: [{kind: bee, count: 20, around: [30, 30], range: 9}]
actions:
  nap: {by: hiker, effects: naps += 1, verbs: [nap]}
  swat: {by: hiker, with: {bee: bee}, needs: "distance(self, bee) <= 5", verbs: [swat $bee]}
`;

const isAt = (page, x, y) =>
  page.locator(".inspector .row", { hasText: `${x}, ${y}` }).waitFor({ state: "attached" });
const clickYard = async (page, spot) =>
  page.locator("canvas").click({ position: await page.evaluate(yardPoint, spot) });

scenario(
  "a Tiled map is drawn with its tiles, and a click walks or offers what can be done",
  async (shop) => {
    const page = await shop.open((await shop.serve("serve", YARD, "--db", "yard.db")).web_url, {
      name: "ann",
    });
    await hasColor(page, [2.5, 2.5], [0, 0, 255]);
    await hasColor(page, [4.3, 1.5], WALL);
    await hasColor(page, [1.5, 5.5], FLOOR); // the trap
    await hasColor(page, [3.5, 0.5], FLOOR); // an invisible layer
    await hasColor(page, [0.3, 3.5], CHEST); // the mimic
    await hasColor(page, [0.7, 3.5], [0, 200, 200]); // a flipped tile above it
    await hasColor(page, [6.5, 1.5], DARK_FLOOR); // behind the wall
    await clickYard(page, [0.5, 0.5]);
    await page.locator(".menu").getByRole("button", { name: "open chest 1" }).click();
    await shows(page, ".story", "You open chest 1.");
    await hasColor(page, [0.5, 0.5], [255, 255, 0]);
    await clickYard(page, [5.5, 0.5]);
    await isAt(page, 5, 0);
    await hasColor(page, [6.5, 1.5], FLOOR);
    await hasColor(page, [11.5, 6.5], DARK_FLOOR); // beyond sight
  },
);

scenario("a replay draws the map from the recording", async (shop) => {
  shop.troupe("run", YARD, "--ticks", 5, "--db", "yard.db");
  const page = await shop.open((await shop.serve("replay", "yard.db", "--serve")).web_url);
  await shows(page, ".join", "A walled yard.");
  await page.getByRole("button", { name: "Watch" }).click();
  await hasColor(page, [0.5, 0.5], CHEST);
  await hasColor(page, [6.5, 1.5], FLOOR);
  await shows(page, ".banner", "The replay has ended.");
});

scenario("on a phone the map gets most of the screen, and every tap does what it says", async (shop) => {
  const { web_url, web_host_url } = await shop.serve("serve", shop.write("field.yaml", FIELD));
  const page = await shop.open(web_url, { name: "ann", ...PHONE });
  await page.getByRole("button", { name: "nap" }).waitFor();
  const stage = await page.locator("canvas").boundingBox();
  assert.ok(stage.height > 0.6 * PHONE.viewport.height);
  const sides = await page.evaluate(() =>
    [...document.querySelectorAll("button")].flatMap((each) => [each.offsetWidth, each.offsetHeight]),
  );
  assert.ok(sides.every((side) => !side || side >= 44));
  const tapOften = async (name, times) => {
    const { x, y } = await page.getByRole("button", { name, exact: true }).boundingBox();
    for (let tap = 0; tap < times; tap++) await page.touchscreen.tap(x + 20, y + 20);
  };
  await tapOften("nap", 8);
  await page.locator(".inspector .row", { hasText: /naps\s*8/ }).waitFor({ state: "attached" });
  await tapOften("north", 22);
  await isAt(page, 30, 8);
  await type(await shop.open(web_host_url), "pause");
  await shows(page, ".banner", "paused");
});

scenario("fingers pan and pinch without walking, and a tap walks, however late the frames", async (shop) => {
  const empty = FIELD.replace("count: 20", "count: 0");
  const server = await shop.serve("serve", shop.write("f.yaml", empty), "--paused");
  const page = await shop.open(server.web_url, { name: "ann", ...PHONE });
  await page.locator("[data-stage=map] canvas").waitFor();
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
  await page.evaluate(() => void (window.requestAnimationFrame = () => 0));
  await type(await shop.open(server.web_host_url), "resume"); // only now does ann appear
  await page.getByRole("button", { name: "nap" }).waitFor();
  const { y: top, width, height } = await page.locator("canvas").boundingBox();
  const [x, y] = [width / 2, top + height / 2];
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...offsets) =>
    screen.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: offsets.map((dx, id) => ({ x: x + dx, y, id })),
    });
  await touch("touchStart", -40, 40);
  for (const apart of [60, 70, 80]) await touch("touchMove", -apart, apart);
  await touch("touchEnd");
  await page.getByLabel("Recentre").waitFor();
  await page.touchscreen.tap(x, y - 176); // four tiles up before the pinch, and two now
  await isAt(page, 30, 28);
});

scenario("keys go on working after clicks, and a long paste is only refused", async (shop) => {
  const page = await shop.open((await shop.serve("serve", shop.write("f.yaml", FIELD))).web_url, {
    name: "ann",
  });
  await page.getByRole("button", { name: "nap" }).click();
  await page.keyboard.type("say one two three\n");
  await shows(page, ".line-chat", "one two three");
  await shows(page, ".inspector .row", /naps\s*1$/);
  await page.getByLabel("Sound on").click();
  await page.keyboard.press("ArrowLeft");
  await isAt(page, 29, 30);
  await page.keyboard.down("ArrowUp");
  await isAt(page, 29, 0);
  await page.keyboard.up("ArrowUp");
  await type(page, `say ${"long ".repeat(4000)}`);
  await shows(page, ".line-refusal", "at most 2000 bytes");
  await type(page, "nap");
  await shows(page, ".inspector .row", /naps\s*2$/);
});

scenario("a tap on the next room goes there, and no label is squeezed", async (shop) => {
  const page = await shop.open((await shop.serve("serve", world("tower"))).web_url);
  await shows(page, ".join", "invited to a meeting");
  await page.evaluate(() => {
    const { fillText } = globalThis.CanvasRenderingContext2D.prototype;
    globalThis.labels = {};
    globalThis.CanvasRenderingContext2D.prototype.fillText = function (text, x, y, maxWidth) {
      const point = this.getTransform().transformPoint({ x, y });
      globalThis.labels[text] = { x: point.x, y: point.y, maxWidth };
      fillText.call(this, text, x, y);
    };
  });
  await page.getByLabel("Your name").fill("ann");
  await page.keyboard.press("Enter");
  const label = await page.waitForFunction(() => globalThis.labels["the security desk"]);
  await page.locator("canvas").click({ position: await label.jsonValue() });
  await shows(page, ".line-room", "A row of monitors");
  assert.ok(await page.evaluate(() => Object.values(globalThis.labels).every(({ maxWidth }) => !maxWidth)));
});

scenario("a name needs letters, and is the same in any letter case", async (shop) => {
  const page = await shop.open((await shop.serve("serve", shop.write("inn.yaml", INN))).web_url, {
    name: "  ",
  });
  await shows(page, "[role=alert]", "Type a name.");
  for (const name of ["Bob", "bob"]) {
    await page.getByLabel("Your name").fill(name);
    await page.getByRole("button", { name: "Play" }).click();
    await shows(page, ".who", /^Bob$/);
    await page.getByLabel("Leave").click();
  }
});

scenario("a reload keeps the story and the open question", async (shop) => {
  const page = await shop.open((await shop.serve("serve", shop.write("inn.yaml", INN))).web_url, {
    name: "ann",
  });
  await type(page, "drink");
  await type(page, "talk to Mo");
  await shows(page, ".choices", "Ale.");
  await page.reload();
  await shows(page, ".dialogue", /What will it be\?.*Ale\./);
  await shows(page, ".story", "ann has had 1.");
  assert.equal(await page.locator(".line-room").count(), 1);
});

scenario("a reload in the middle of a line adds nothing to the story", async (shop) => {
  const paced = INN.replace("player:", "dialogue: {pace: player}, player:");
  const page = await shop.open((await shop.serve("serve", shop.write("inn.yaml", paced))).web_url, {
    name: "ann",
  });
  await type(page, "talk to Mo");
  await shows(page, ".story", "What will it be?");
  const story = await page.locator(".story").textContent();
  await page.reload();
  await shows(page, ".subtitles", "What will it be?");
  assert.equal(await page.locator(".story").textContent(), story);
});

scenario("the button under a resting mouse stays, even when it no longer applies", async (shop) => {
  const once = INN.replace("drink: {by: person,", "drink: {by: person, needs: mugs = 0,");
  const page = await shop.open((await shop.serve("serve", shop.write("inn.yaml", once))).web_url, {
    name: "ann",
  });
  const drink = page.getByRole("button", { name: "drink" });
  await drink.click();
  const place = await drink.boundingBox();
  await shows(page, ".story", "ann has had 1.");
  await page.waitForTimeout(3000); // longer than buttons wait for a thumb
  assert.deepEqual(await drink.boundingBox(), place);
  assert.ok(await drink.isDisabled());
  await page.mouse.move(0, 0);
  await drink.waitFor({ state: "detached" });
});

// Bo stands right below the stall, and everyone at the foot of the map.
const MARKET = `
world: {player: {kind: person, pos: [4, 9]}}
map: {size: [8, 10]}
kinds: {person: {}, stall: {}, door: {title: the door, fields: {locked: {type: bool, start: true}}}}
entities:
  stall: {kind: stall, title: the stall, pos: [3, 8]}
  bo: {kind: person, title: Bo, pos: [3, 9]}
  door: {kind: door, count: 2, pos: [6, 9]}
actions:
  open: {by: person, with: {d: door}, needs: {check: not d.locked, else: It is locked.}, verbs: [open $d]}
dialogue:
  hello:
    for: bo
    on: talk
    lines: [{text: Well?, length: 0.1s}]
    choices: {a: {text: One.}, b: {text: Two.}, c: {text: Three.}, d: {text: Four.}}
`;

/** Gives a function that waits for a frame with that name on the stage, and resolves to where each name is. */
async function openMarket(shop, options) {
  const { web_url } = await shop.serve("serve", shop.write("market.yaml", MARKET), "--no-record");
  const page = await shop.open(web_url, options);
  await page.evaluate(() => {
    const { prototype } = window.CanvasRenderingContext2D;
    const { fillText, setTransform } = prototype;
    prototype.setTransform = function (...values) {
      window.tags = {};
      setTransform.apply(this, values);
    };
    prototype.fillText = function (text, x, y) {
      const { left, top } = this.canvas.getBoundingClientRect();
      window.tags[text] = { x: left + x, y: top + y };
      fillText.call(this, text, x, y);
    };
  });
  await page.getByLabel("Your name").fill("ann");
  await page.keyboard.press("Enter");
  const tagsWith = async (name) =>
    (await page.waitForFunction((text) => window.tags?.[text] && window.tags, name)).jsonValue();
  return { page, tagsWith };
}

scenario("names keep off faces, scenery is named when pointed at, and a tap says why not", async (shop) => {
  const { page, tagsWith } = await openMarket(shop, { viewport: { width: 600, height: 1000 } });
  const tags = await tagsWith("Bo");
  const tile = tags.ann.x - tags.Bo.x;
  assert.deepEqual(Object.keys(tags), ["ann", "Bo", "the stall"]);
  assert.ok(tags["the stall"].y < tags.Bo.y - 2 * tile);
  const door = [tags.ann.x + 2 * tile, tags.ann.y - tile / 2];
  await page.mouse.move(...door);
  await tagsWith("the door");
  await page.mouse.click(...door);
  await shows(page, ".menu button:disabled", /^open door\s*It is locked\.$/);
});

scenario("choices leave the speakers in view, and are all in view themselves", async (shop) => {
  const { page } = await openMarket(shop, PHONE);
  await type(page, "talk to Bo");
  await shows(page, ".choices", "Four.");
  for (const [width, height] of [
    [390, 740],
    [740, 360],
    [1280, 760],
  ]) {
    await page.setViewportSize({ width, height });
    await page.waitForFunction(() => {
      const isClear = (tag) => tag && document.elementFromPoint(tag.x, tag.y + 8)?.matches("canvas");
      const { scrollHeight, clientHeight } = document.querySelector(".dialogue");
      const canvas = document.querySelector("canvas");
      return (
        canvas.width === canvas.clientWidth &&
        isClear(window.tags.ann) &&
        isClear(window.tags.Bo) &&
        scrollHeight <= clientHeight
      );
    });
  }
});

scenario("a command for an old session does not run in a new one", async (shop) => {
  const serve = async (db) => (await shop.serve("serve", shop.write("inn.yaml", INN), "--db", db)).web_url;
  const relay = await shop.relay(await serve("old.db"));
  const page = await shop.open(relay.link, { name: "ann" });
  await page.getByRole("button", { name: "drink" }).waitFor();
  relay.setCut(true);
  await shows(page, ".banner", "reconnecting");
  await page.getByRole("button", { name: "drink" }).click();
  relay.leadTo(await serve("new.db"));
  relay.setCut(false);
  await shows(page, ".line-refusal", "This is a new session");
  await type(page, "drink");
  await type(page, "examine me");
  await shows(page, ".story", "mugs: 1");
});

scenario("a line's sound plays in the player's language, and can be turned off", async (shop) => {
  const { web_url, web_host_url } = await shop.serve("serve", world("factory"));
  const page = await shop.open(web_url, { name: "uwe", locale: "de-DE" });
  const response = page.waitForResponse(/\/audio\//);
  await shows(page, ".bubble", "Der Strom ist wieder da.");
  await type(await shop.open(web_host_url), "set world.storm = 5");
  const german = readFileSync(join(world("factory"), "audio/de/storm.ogg"));
  assert.ok((await response).url().includes(createHash("sha256").update(german).digest("hex")));
  await page.waitForFunction(() => document.querySelector("audio").currentTime > 0.2);
  await page.getByLabel("Ton an").click();
  await page.reload();
  await page.getByLabel("Ton aus").waitFor();
  assert.ok(await page.evaluate(() => document.querySelector("audio").muted));
});

scenario("the dark follows the field of view, and lies behind what is opaque", async (shop) => {
  cpSync(YARD, shop.folder, { recursive: true });
  shop.write(
    "senses.yaml",
    "kinds: {guest: {field_of_view: 120}, door: {fields: {open: bool}, opaque: not open}}",
  );
  shop.write("door.yaml", "entities: {gate: {kind: door, pos: [2, 4]}}");
  const { web_url, web_host_url } = await shop.serve("serve", ".", "--no-record");
  const page = await shop.open(web_url, { name: "ann" });
  await hasColor(page, [2.5, 0.5], DARK_FLOOR); // behind the player, who faces south
  await hasColor(page, [2.5, 6.5], DARK_FLOOR);
  await type(await shop.open(web_host_url), "set gate.open = true");
  await hasColor(page, [2.5, 6.5], FLOOR);
  await page.keyboard.press("ArrowUp");
  await hasColor(page, [2.5, 0.5], FLOOR);
  await hasColor(page, [2.5, 6.5], DARK_FLOOR);
});
