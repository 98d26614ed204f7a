// Real servers on loopback, and Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const BUILD = resolve(process.env.TROUPE_BUILD ?? join(ROOT, "build"));
const TROUPE = join(BUILD, "bin/troupe");
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60000);
export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };
export const YARD = join(ROOT, "tests/tiled/yard");
export const INN = `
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

export const world = (name) => join(ROOT, "worlds", name);

export function launchBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Gives a function like `test`, whose steps get a workshop of their own. The browser is closed after the last. */
export function scenariosIn(browser) {
  after(() => browser.close());
  return (name, steps) =>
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

/** A scratch folder, with all that is started in it. */
export class Workshop {
  folder = mkdtempSync(join(tmpdir(), "troupe-"));
  /** Uncaught errors, breaches of the content policy, and requests to anywhere else. */
  faults = [];
  #cleanUps = [];

  constructor(browser) {
    this.browser = browser;
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text);
    return name;
  }

  troupe(...words) {
    return execFileSync(TROUPE, words.map(String), {
      cwd: this.folder,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
  }

  /** Resolves to the server's links. */
  async serve(...words) {
    const options = { cwd: this.folder, stdio: ["pipe", "pipe", "inherit"] };
    const server = spawn(
      TROUPE,
      [...words.map(String), "--json", "--listen", "127.0.0.1:0", "--until-eof"],
      options,
    );
    const ended = once(server, "exit");
    this.#cleanUps.push(async () => {
      server.stdin.end();
      const [status] = await ended;
      if (status !== 0) this.faults.push(`the server ended with ${status}`);
    });
    for await (const line of createInterface(server.stdout)) return JSON.parse(line);
    throw new Error("the server did not start");
  }

  /** Resolves to the host's page of a replay of the tower, with a visitor who dawdles. */
  async openTowerReplay() {
    this.troupe(
      "run",
      world("tower"),
      "--ticks",
      1500,
      "--script",
      this.write("s.txt", "0 ann join"),
      "--db",
      "t.db",
    );
    const page = await this.open((await this.serve("replay", "t.db", "--serve")).web_host_url);
    await page.getByRole("button", { name: "Pause" }).click();
    return page;
  }

  /** A way to a server that can be cut and mended, or led to another. */
  async relay(link) {
    const url = new URL(link);
    let target = Number(url.port);
    const sockets = new Set();
    let cut = false;
    const relay = createServer((near) => {
      if (cut) return near.destroy();
      const far = connect(target, "127.0.0.1");
      for (const socket of [near, far]) sockets.add(socket.on("error", () => socket.destroy()));
      near.pipe(far).pipe(near);
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    const setCut = (value) => {
      cut = value;
      if (cut) sockets.forEach((socket) => socket.destroy());
    };
    this.#cleanUps.push(
      () => setCut(true),
      () => relay.close(),
    );
    url.port = relay.address().port;
    return { link: url.href, setCut, leadTo: (other) => (target = Number(new URL(other).port)) };
  }

  /** nginx or Caddy. `leadTo` starts it, and takes the ports of the servers at its root and under its path. */
  async proxy(name) {
    const script = join(ROOT, "tests/e2e/proxies.py");
    const proxy = spawn("/usr/bin/python3", ["-B", script, name], { stdio: ["pipe", "pipe", "inherit"] });
    const ended = once(proxy, "exit");
    this.#cleanUps.push(async () => {
      proxy.stdin.end();
      await ended;
    });
    const lines = createInterface(proxy.stdout)[Symbol.asyncIterator]();
    const leadTo = async (ports) => {
      proxy.stdin.write(`${ports.join(" ")}\n`);
      assert.equal((await lines.next()).value, "ready");
    };
    return { url: (await lines.next()).value, leadTo };
  }

  async open(link, { name, ...options } = {}) {
    const context = await this.browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    this.#cleanUps.unshift(() => context.close());
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.faults.push(error.stack));
    page.on(
      "console",
      (message) => message.text().includes("Content Security Policy") && this.faults.push(message.text()),
    );
    page.on(
      "request",
      (request) => new URL(request.url()).origin === new URL(link).origin || this.faults.push(request.url()),
    );
    await page.goto(link);
    if (name) {
      await page.locator(".join input").fill(name);
      await page.locator(".join .primary").click();
    }
    return page;
  }

  async close() {
    for (const cleanUp of this.#cleanUps) await cleanUp();
    rmSync(this.folder, { recursive: true });
  }
}

export async function type(page, command) {
  await page.getByLabel("Command").fill(command);
  await page.getByLabel("Command").press("Enter");
}

export function shows(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

/** Where on the canvas a point of the yard is, while the whole yard is in view. This runs in the page. */
export function yardPoint([x, y]) {
  const { left, top, width, height } = document.querySelector("canvas").getBoundingClientRect();
  const scale = Math.min(width / 12, height / 7, 64);
  return { x: width / 2 + (x - 6) * scale, y: height / 2 + (y - 3.5) * scale, left, top };
}

/** Waits until that point of the yard has the colour, give or take a little. It takes a page of either browser. */
export async function hasColor(page, spot, color) {
  const isSo = `(${({ x, y }, wanted) => {
    const { data } = document.querySelector("canvas").getContext("2d").getImageData(x, y, 1, 1);
    return wanted.every((value, channel) => Math.abs(value - data[channel]) < 12);
  }})((${yardPoint})([${spot}]), [${color}])`;
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await page.evaluate(isSo))) {
    assert.ok(Date.now() < deadline, `the yard at ${spot} is not ${color}`);
    await new Promise((resume) => setTimeout(resume, 50));
  }
}

export async function inspect(page, title) {
  await page.getByLabel("Find").fill(title);
  await page.locator(".directory").getByRole("button", { name: title, exact: true }).first().click();
}
