import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { INN, inspect, launchBrowser, PHONE, ROOT, scenariosIn, shows, type, world } from "./harness.js";

const scenario = scenariosIn(await launchBrowser());

scenario("a player on a phone joins, acts and chooses by touch", async (shop) => {
  const { web_url } = await shop.serve("serve", shop.write("inn.yaml", INN));
  const page = await shop.open(web_url, { name: "ann", ...PHONE });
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
  for (const name of ["bet 14", "look", "stop"])
    await page.getByRole("button", { name, exact: true }).waitFor();
  const watcher = await shop.open(web_url);
  await watcher.getByRole("button", { name: "Watch" }).click();
  await watcher.getByLabel("Find").fill("fan");
  await watcher.getByRole("button", { name: "and 38 more" }).click();
  await watcher.getByRole("button", { name: "fan 50" }).waitFor();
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
  await page.locator('.plan [title="read(the_file)"]').waitFor({ state: "attached" });
  await page.getByRole("button", { name: "patience" }).click();
  await page.keyboard.type("40\n");
  await shows(page, ".line-result", "Done at tick");
  await shows(page, ".inspector .row", /patience\s*4[01]/);
  await type(page, "set ada.patient = 1");
  await shows(page, ".line-refusal", "patient");
  await page.getByRole("button", { name: "Step" }).click();
  await page.getByText("As text").click();
  await shows(page, "details pre", "attend");
});

scenario("a replay is scrubbed both ways, searched and explained", async (shop) => {
  const page = await shop.openTowerReplay();
  await shows(page, "header", "replay");
  await inspect(page, "Ada");
  await page.getByLabel("Time").fill("1400");
  await shows(page, ".inspector .row", /knows.*the sealed file/);
  await page.getByLabel("Time").fill("25");
  await shows(page, ".inspector .row", /at\s*the security desk/);
  await page.locator('.plan [title="read(the_file)"]').waitFor({ state: "attached" });
  await page.getByLabel("Close", { exact: true }).click();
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
    return data.filter((red, index) => index % 4 === 0 && red > data[index + 1] + 10).length > 5000;
  });
  await shows(page, ".scale", /^0\d{3}$/);
});

scenario("a player goes on with a tap or a key, and answers by name", async (shop) => {
  const paced = INN.replace("player:", "dialogue: {pace: player}, player:")
    .replace("lines: [{text: What", "lines: [One., Two., Three., {text: What")
    .replace(
      "{text: Ale., then: pour}, none: {text: Nothing.}",
      "{text: Ale., when: mugs = 0}, tea: {text: Tea., then: pour}",
    );
  const { web_url, web_host_url } = await shop.serve("serve", shop.write("inn.yaml", paced));
  const page = await shop.open(web_url, { name: "ann", hasTouch: true });
  await page.getByRole("button", { name: "talk to Mo" }).tap();
  await page.locator(".subtitles p", { hasText: "One." }).tap();
  await shows(page, ".subtitles", "Two.");
  await page.getByRole("button", { name: "Next" }).tap();
  await shows(page, ".subtitles", "Three.");
  assert.equal(await page.locator(".subtitles p").count(), 1);
  await type(page, "");
  await shows(page, ".subtitles", "What will it be?");
  await type(page, "");
  await shows(page, ".choices", "1. Ale.");
  await type(await shop.open(web_host_url), "set mo.mugs = 1");
  await shows(page, ".choices", /^2. Tea.$/);
  await type(page, "2");
  await shows(page, ".subtitles", "Coming up.");
  assert.deepEqual(await page.locator(".line-typed").allTextContents(), ["talk to Mo", "Tea."]);
});

scenario("Yarn's bold and italic are drawn, and what is unavailable is greyed", async (shop) => {
  shop.write("inn.yaml", INN.split("dialogue:")[0]);
  shop.write(
    "hub.yarn",
    "title: Hub\nfor: mo\non: talk\n---\nOld Tom: 😀 [b]bold [i]both[/i][/b] plain\n-> [i]Slanted[/i] one\n-> Dear one <<if false>>\n===\n",
  );
  const page = await shop.open((await shop.serve("serve", ".", "--no-record")).web_url, { name: "ann" });
  await type(page, "talk to Mo");
  await shows(page, ".story", "Old Tom 😀 bold both plain");
  assert.deepEqual(await page.locator(".story strong").allTextContents(), ["bold ", "both"]);
  assert.deepEqual(await page.locator(".story em").allTextContents(), ["both"]);
  await shows(page, ".choices button:enabled em", "Slanted");
  await shows(page, ".choices button:disabled", "Dear one");
});

const wordsOf = (text) => text.toLowerCase().match(/\p{L}{2,}/gu) ?? [];

function germanWords(shop) {
  const factory = join(shop.folder, "factory");
  cpSync(world("factory"), factory, { recursive: true });
  shop.troupe("translate", factory, "de");
  const read = (path) => readFileSync(join(factory, path), "utf8");
  const targets = [...read("de.xlf").matchAll(/<target[^>]*>([^<]*)/g)];
  // Some of these are not translated line for line.
  const groups = readdirSync(factory, { recursive: true }).filter((path) => path.endsWith(".ron"));
  const lines = groups.flatMap((path) => [
    ...read(path)
      .split('"de":')[1]
      .matchAll(/text: (".*")/g),
  ]);
  const texts = [...targets, ...lines].map((match) => match[1].replace(/\$[\w.]+/g, ""));
  return new Set(["ann", "troupe", ...texts.flatMap(wordsOf)]);
}

/** With what only a screen reader reads, and what is drawn on the canvas. */
function allText() {
  const labels = [...document.querySelectorAll("*")].flatMap((each) => [
    each.ariaLabel,
    each.title,
    each.placeholder,
  ]);
  return [document.title, document.body.innerText, ...labels, ...globalThis.drawn].join(" ");
}

scenario("a German player of the factory reads no English", async (shop) => {
  const german = germanWords(shop);
  const { web_url, web_host_url } = await shop.serve("serve", world("factory"));
  const host = await shop.open(web_host_url);
  const page = await shop.open(web_url, { locale: "de-DE" });
  await page.evaluate(() => {
    const { fillText } = globalThis.CanvasRenderingContext2D.prototype;
    globalThis.drawn = new Set();
    globalThis.CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      globalThis.drawn.add(text);
      fillText.call(this, text, ...rest);
    };
  });
  const see = async (selector, text) => {
    await shows(page, selector, text);
    assert.deepEqual(
      wordsOf(await page.evaluate(allText)).filter((word) => !german.has(word)),
      [],
    );
  };
  const enter = async (command, selector, text) => {
    await page.getByLabel("Befehl").fill(command);
    await page.getByLabel("Befehl").press("Enter");
    await see(selector, text);
  };
  await see(".join", "Zuschauen");
  await page.getByLabel("Dein Name").fill("ann");
  await page.getByRole("button", { name: "Spielen" }).click();
  await see(".subtitles", "Der Strom ist wieder da.");
  assert.equal(await page.locator("html").getAttribute("lang"), "de");
  await enter("schmilz", ".story", "Ich weiß noch nicht wie.");
  await enter("grabe", ".inspector .row", /Tätigkeit\s*graben/);
  await type(host, "speed 4");
  await see(".inspector .row", /Rezepte\s*Barren hämmern/);
  await enter("inventar", ".story", "Eisenerz: 1");
  await enter("hilfe", ".story", "geh zu ORT");
  await type(host, "set ann.memories.items.screw = 6");
  await enter("geh zum Wrack", ".story", "Ein halbes Frachtschiff");
  await page.locator(".inspector").getByRole("button", { name: "das Wrack" }).first().click();
  await see(".inspector", /geschützt\s*ja/);
  await type(host, "speed 20");
  await enter("sprich mit Motte", ".choices", "1. Halt still.");
  await enter("1", ".choices", "Flieg vorsichtig.");
  assert.ok((await page.evaluate(allText)).includes("gehen"));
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
