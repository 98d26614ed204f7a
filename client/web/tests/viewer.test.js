import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildSync } from "esbuild";
import { inspect, launchBrowser, ROOT, shows, type, Workshop, world } from "./harness.js";

const INN = `
world: {title: "<i>Inn</i>", player: {kind: person, at: bar}}
kinds:
  room: {}
  person: {fields: {mugs: int, memories: {secret: text}}}
entities:
  bar: {kind: room, title: the bar, description: Low beams.}
  mo: {kind: person, title: Mo, at: bar, memories: {secret: cellar key}}
actions:
  drink: {by: person, effects: mugs += 1, takes: 1s, verbs: [drink], tell: $self has had $mugs.}
dialogue:
  order:
    for: mo
    on: talk
    lines: [{text: What will it be?, length: 0.2s}]
    choices: {ale: {text: Ale., then: pour}, none: {text: Nothing.}}
  pour: {for: mo, lines: [Coming up.]}
`;

const browser = await launchBrowser();
after(() => browser.close());

function scenario(name, steps) {
  test(name, async () => {
    const shop = new Workshop(browser);
    try {
      await steps(shop);
    } finally {
      await shop.close();
    }
    assert.deepEqual(shop.faults, []);
  });
}

scenario("a player on a phone joins, acts and chooses by touch", async (shop) => {
  const { web_url } = await shop.serve("serve", shop.write("inn.yaml", INN));
  const page = await shop.open(web_url, {
    name: "ann",
    viewport: { width: 375, height: 667 },
    hasTouch: true,
    isMobile: true,
  });
  await shows(page, ".story", "Low beams.");
  await page.getByRole("button", { name: "drink" }).tap();
  await shows(page, ".story", "ann has had 1.");
  await page.getByRole("button", { name: "talk to Mo" }).tap();
  await page.getByRole("button", { name: "1. Ale." }).tap();
  await shows(page, ".subtitles", "Coming up.");
  assert.equal(await page.locator(".choices button").count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
});

scenario("lists that are cut short say so", async (shop) => {
  const crowd = INN.replace("  mo: {kind", "  fan: {kind: person, at: bar, count: 50}\n  mo: {kind").replace(
    "actions:",
    "actions:\n  bet: {by: person, with: {n: 1..14}, verbs: [bet $n]}",
  );
  const { web_url } = await shop.serve(
    "serve",
    shop.write("inn.yaml", `${crowd}  cheer: {for: person, every: 2s, lines: [Hooray!]}`),
  );
  const page = await shop.open(web_url, { name: "ann" });
  await shows(page, ".story", "lines are left out.");
  await shows(page, "button + .muted", /^and \d+ more$/);
  const watcher = await shop.open(web_url);
  await watcher.getByRole("button", { name: "Watch" }).click();
  await watcher.getByLabel("Find").fill("fan");
  await shows(watcher, ".directory", "and 10 more");
});

scenario("a lost connection comes back, and each command is carried out once", async (shop) => {
  const relay = await shop.relay((await shop.serve("serve", shop.write("inn.yaml", INN))).web_url);
  const page = await shop.open(relay.link, { name: "ann" });
  await shows(page, ".connection", /^connected/);
  await type(page, "drink");
  await shows(page, ".inspector .row", "doing");
  relay.setCut(true);
  await shows(page, ".connection", "reconnecting");
  await type(page, "drink");
  relay.setCut(false);
  await type(page, "examine me");
  await shows(page, ".story", "mugs: 2");
  await page.reload();
  await shows(page, ".inspector .row", /mugs\s*2/);
});

scenario("names and chat stay text, and a name that is taken is refused", async (shop) => {
  const { web_url } = await shop.serve("serve", shop.write("inn.yaml", INN));
  const hostile = "<img src=x onerror=alert(1)>";
  const watcher = await shop.open(web_url);
  await watcher.getByRole("button", { name: "Watch" }).click();
  await shows(watcher, "header", "<i>Inn</i>");
  await type(await shop.open(web_url, { name: hostile }), "say <script>alert(2)</script> $self");
  await shows(watcher, ".story", `${hostile} <script>alert(2)</script> $self`);
  await inspect(watcher, hostile);
  await shows(watcher, ".heading", hostile);
  assert.equal(await watcher.locator("body img, body script, h1 i").count(), 0);
  await shows(await shop.open(web_url, { name: hostile }), "[role=alert]", /./);
  await shows(await shop.open(web_url, { name: "a\u001b[2J" }), "[role=alert]", "control characters");
});

scenario("the host pauses, inspects an NPC, sets a field and steps", async (shop) => {
  const page = await shop.open((await shop.serve("serve", world("tower"))).web_host_url);
  await page.getByRole("button", { name: "Pause" }).click();
  await shows(page, "header", "paused");
  await inspect(page, "Ada");
  await shows(page, ".goals li", /3\s*read_up\s*pursued/);
  await shows(page, ".plan li", "read(the_file)");
  await page.getByRole("button", { name: "patience" }).click();
  await page.keyboard.type("40\n");
  await page.getByRole("button", { name: "Step" }).click();
  await shows(page, ".inspector .row", /patience\s*40/);
  await page.getByText("Why", { exact: true }).click();
  await shows(page, "details pre", "attend");
});

scenario("a replay is scrubbed both ways, searched and explained", async (shop) => {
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
  await shows(page, "header", "replay");
  await type(page, "pause");
  await inspect(page, "Ada");
  await page.getByLabel("Time").fill("1400");
  await shows(page, ".inspector .row", /knows.*the sealed file/);
  await page.getByLabel("Time").fill("25");
  await shows(page, ".inspector .row", /at\s*the security desk/);
  await shows(page, ".plan li", "read(the_file)");
  await page.getByLabel("Close").click();
  await page.getByLabel("Search events").fill("This way");
  await page.getByLabel("Type of event").selectOption("say");
  await page.locator(".results [role=listitem]").first().click();
  await shows(page, ".heading h2", "Greta");
  await page.locator(".chart path").waitFor({ state: "attached" });
});

scenario("a click on the map picks what stands there, and a layer is drawn", async (shop) => {
  const page = await shop.open((await shop.serve("serve", world("village"))).web_host_url);
  await page.getByRole("button", { name: "Pause" }).click();
  await shows(page, "header", "paused");
  const canvas = page.locator("canvas");
  const { width, height } = await canvas.boundingBox();
  const scale = Math.min(width / 72, height / 40);
  await canvas.click({
    position: { x: width / 2 + (66.5 - 36) * scale, y: height / 2 + (6.5 - 20) * scale },
  });
  await shows(page, ".heading", "goblin_camp");
  await page.getByLabel("Layer").selectOption("farmers");
  await page.waitForFunction(() => {
    const canvas = document.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, index) => index % 4 === 0 && red > data[index + 2] + 30).length > 5000;
  });
});

scenario("a line's sound is fetched from the server, in the player's language", async (shop) => {
  const { web_url, web_host_url } = await shop.serve("serve", world("factory"));
  const page = await shop.open(web_url, { name: "uwe", locale: "de-DE" });
  const sound = page.waitForResponse(/\/audio\//);
  await shows(page, ".story", "Der Strom ist wieder da.");
  await type(await shop.open(web_host_url), "set world.storm = 5");
  assert.ok((await sound).ok());
});

scenario("the packed module's mirror equals the recorded state", async (shop) => {
  const web = join(ROOT, "client/web");
  execFileSync("npm", ["pack", "--silent", "--workspace", "protocol", "--pack-destination", shop.folder], {
    cwd: web,
  });
  execFileSync("sh", ["-c", "tar xf troupe-client-*.tgz"], { cwd: shop.folder });
  const entryPoints = [join(shop.folder, "package/lib/index.js")];
  const bundle = buildSync({
    entryPoints,
    bundle: true,
    write: false,
    globalName: "Troupe",
    nodePaths: [join(web, "node_modules")],
  });
  shop.troupe("run", world("village"), "--ticks", 1500, "--db", "v.db", "--quiet");
  const { web_url, host_url } = await shop.serve("replay", "v.db", "--serve");
  const page = await shop.open(web_url, { bypassCSP: true });
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  const { tick, entities } = await page.evaluate(async (link) => {
    const client = new Troupe.Client(link);
    await client.command("speed 50");
    await client.command("resume");
    await new Promise((done) => client.on("tick", () => client.mirror.tick > 1200 && done()));
    await client.command("pause");
    return { tick: client.mirror.tick, entities: [...client.mirror.entities.values()] };
  }, host_url);
  const recorded = JSON.parse(
    shop.troupe("replay", "v.db", "--at", tick, "--dump", "-").trim().split("\n").at(-1),
  ).entities;
  const essence = (name, fields) => [
    name,
    fields.pos ?? null,
    fields.hp ?? 0,
    fields.wood ?? 0,
    fields.doing ?? null,
  ];
  assert.deepEqual(
    entities.map(({ name, fields }) => essence(name, fields)).sort(),
    Object.entries(recorded)
      .map(([name, fields]) => essence(name, fields))
      .sort(),
  );
});
