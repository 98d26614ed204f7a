// The TypeScript client without the viewer, in Chromium: as the host of a real server, and against a broken one.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { buildSync } from "esbuild";
import { launchBrowser, ROOT, Workshop } from "./harness.js";

const WORLD = `
world: {player: {kind: visitor, pos: [0, 0]}}
map: {size: [8, 8]}
kinds: {visitor: {}, guard: {fields: {rounds: int, heat: number, seen: set of visitor, march: bool}}}
actions: {patrol: {by: guard, effects: march = false, takes: host}}
goals: {watch: {for: guard, want: not march}}
`;
const YARD = `
world: {space: host}
kinds: {thief: {fields: {caught: bool}}, guard: {sight: host, learns: [thief.pos]}}
entities: {tom: {kind: thief}, gus: {kind: guard, pos: [0, 0, 0]}}
actions: {arrest: {by: guard, goto: tom, effects: tom.caught = true}}
goals: {justice: {for: guard, when: tom.pos != none, want: tom.caught}}
`;
const [{ text: bundle }] = buildSync({
  entryPoints: [join(ROOT, "client/web/protocol/src/index.ts")],
  bundle: true,
  globalName: "troupe",
  write: false,
}).outputFiles;

let browser, shop;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());
beforeEach(() => (shop = new Workshop(browser)));
afterEach(() => shop.close());

/** A page of the server's own origin that has only the client. */
async function openPage(prepare = () => {}, world = WORLD) {
  const links = await shop.serve("serve", shop.write("fort.yaml", world), "--paused");
  const page = await shop.open(new URL("/healthz", links.web_url).href, { bypassCSP: true });
  await prepare(page);
  await page.reload();
  await page.addScriptTag({ content: bundle });
  return { page, link: links.web_host_url };
}

test("every form of link gives the server's origin and path", async () => {
  const { page } = await openPage();
  const links = {
    "troupes://play.example/?key=k": "https://play.example:7420",
    "https://play.example:443/a/b/#key=k": "https://play.example/a/b",
    "https://play.example/a/index.html#key=k": "https://play.example/a",
    "wss://play.example/a/ws?key=k": "https://play.example/a",
    "http://[::1]:9/ws/#key=k": "http://[::1]:9/ws",
  };
  for (const [text, expected] of Object.entries(links)) {
    const { origin, path, key } = await page.evaluate((text) => globalThis.troupe.parseLink(text), text);
    assert.deepEqual([origin + path, key], [expected, "k"]);
  }
});

test("a client that only hears sends a ping of its own after ten seconds", async () => {
  const sent = [];
  const { page, link } = await openPage(async (page) => {
    await page.clock.install();
    page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(`${payload}`)));
  });
  await page.evaluate(async (link) => {
    globalThis.host = new globalThis.troupe.Client(link);
    await globalThis.host.command("pause");
  }, link);
  await page.clock.fastForward(11000);
  await page.evaluate(async (link) => {
    const heard = new Promise((resolve) => globalThis.host.on("status", resolve));
    await new globalThis.troupe.Client(link).command("resume");
    await heard;
    await globalThis.host.command("pause");
  }, link);
  assert.equal(sent.filter((frame) => frame.includes("ping")).length, 1);
});

test("a host writes, spawns, acts for a player, saves and loads", async () => {
  const { page, link } = await openPage();
  const seen = await page.evaluate(async (link) => {
    const host = new globalThis.troupe.Client(link);
    let loads = 0;
    host.on("loaded", () => loads++);
    const spawning = host.spawn("guard", { pos: [1, 1] });
    const facts = Array.from({ length: 4200 }, () => host.command("set guard_1.rounds += 1"));
    await host.command("resume");
    await Promise.all(facts);
    const guard = (await spawning).entity_id;
    await host.commandAs("Ann Lee", "join");
    const ann = [...host.mirror.entities.values()].find(({ name }) => name === "Ann Lee").id;
    host.set(guard, "heat", 9);
    host.set(guard, "heat", 0.5);
    host.set(guard, "pos", [2.6, 4.2, 7]);
    host.set(guard, "seen", true, ann);
    const save = await host.save();
    await host.remove(guard);
    await host.load(save);
    const { ok } = await host.command('expect "Ann Lee" in guard_1.seen');
    const { rounds, heat, pos } = host.mirror.entities.get(guard).fields;
    return { ok, loads, rounds, heat, pos };
  }, link);
  assert.deepEqual(seen, { ok: true, loads: 1, rounds: 4200, heat: 0.5, pos: [3, 4] });
});

test("a host that owns the space feeds positions and sight, and carries out a walk", async () => {
  const { page, link } = await openPage(undefined, YARD);
  const seen = await page.evaluate(async (link) => {
    const { Client, walkOf } = globalThis.troupe;
    const host = new Client(link);
    const next = (wanted) =>
      new Promise((resolve) => host.on("tick", (events) => events.filter(wanted).forEach(resolve)));
    await host.command("resume");
    const [tom, gus] = ["tom", "gus"].map((name) =>
      [...host.mirror.entities.values()].find((entity) => entity.name === name),
    );
    host.set(tom.id, "pos", [-12.5, 3.25, 7.6]);
    host.setSight(gus.id, tom.id, true);
    host.setWayCost(gus.id, tom.id, -1);
    await next(({ event }) => event === "stuck");
    host.setWayCost(gus.id, tom.id, 0);
    const start = await next(walkOf);
    host.finishStep(start.id);
    await next(({ event }) => event === "met");
    return { walk: walkOf(start), pos: tom.fields.pos, precision: host.mirror.schema.space.precision };
  }, link);
  const to = [-12.5, 3.25, 7.5];
  assert.deepEqual(seen, { walk: { to, target: "tom", reach: 1, then: "arrest" }, pos: to, precision: 0.25 });
});

test("a save holds the commands beyond the window, and a load gets none that came before `loaded`", async () => {
  const { page, link } = await openPage();
  const seen = await page.evaluate(async (link) => {
    const host = new globalThis.troupe.Client(link);
    const warnings = [];
    host.on("tick", (events) => warnings.push(...events.filter(({ event }) => event === "warning")));
    const spawning = host.spawn("guard");
    await host.command("step");
    const guard = (await spawning).entity_id;
    const count = () => Array.from({ length: 4200 }, () => host.command("set guard_1.rounds += 1"));
    const saved = count();
    const save = await host.save();
    const queued = count();
    const loading = host.load(save);
    host.set(guard, "heat", 9);
    const late = host.remove(guard);
    await Promise.all([loading, host.command("speed 2")]);
    const errors = new Set((await Promise.all([...saved, ...queued, late])).map(({ error }) => error));
    const failing = host.failStep(7);
    await host.command("step 2");
    const { rounds, heat } = host.mirror.entities.get(guard).fields;
    return { errors: [...errors], warnings, rounds, isWarm: !!heat, failed: (await failing).command };
  }, link);
  const errors = ["A save was loaded first."];
  assert.deepEqual(seen, { errors, warnings: [], rounds: 4200, isWarm: false, failed: "fail 7" });
});

test("a host that reconnects is told again of the steps that wait", async () => {
  const { page, link } = await openPage();
  const [first, again] = await page.evaluate(async (link) => {
    const host = new globalThis.troupe.Client(link);
    const nextStep = () =>
      new Promise((resolve) =>
        host.on("tick", (events) => events.forEach(({ event, id }) => event === "start" && resolve(id))),
      );
    const starting = nextStep();
    void host.spawn("guard", { march: true });
    await host.command("step 3");
    const first = await starting;
    host.socket.close();
    return [first, await nextStep()];
  }, link);
  assert.ok(first);
  assert.equal(again, first);
});

function framed(value) {
  const body = encode(value);
  return Buffer.concat([Buffer.from([0, 0, 0, body.length]), body]);
}

for (const [what, bytes, reason] of [
  ["a patch that does not fit", framed([1, [], [[], [], [[9, null, 0, "x", 2]], [800], []]]), /a slot/],
  ["a frame over the limit", Buffer.from([0xff, 0xff, 0xff, 0xff]), /over the limit/],
  ["an empty frame", Buffer.alloc(4), /cannot be read/],
]) {
  test(`${what} closes the connection and empties the mirror`, async () => {
    const { page, link } = await openPage((page) =>
      page.routeWebSocket(/ws$/, (socket) => socket.onMessage(() => socket.send(bytes))),
    );
    const [connection, why, entities] = await page.evaluate((link) => {
      const client = new globalThis.troupe.Client(link);
      return new Promise((resolve) =>
        client.on("connection", (...news) => resolve([...news, client.mirror.entities.size])),
      );
    }, link);
    assert.deepEqual([connection, entities], ["closed", 0]);
    assert.match(why, reason);
  });
}
