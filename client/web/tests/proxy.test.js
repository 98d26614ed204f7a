// The viewer behind real nginx and Caddy, configured as in the manual.
import assert from "node:assert/strict";
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { hasColor, launchBrowser, scenariosIn, shows, type, world, YARD } from "./harness.js";

const scenario = scenariosIn(await launchBrowser());
const GUEST = [0, 0, 255];
const SPEECH = `
dialogue:
  greet: {for: guest, on: open, lines: [{audio: storm.ogg, text: Open at last.}]}
`;

for (const name of ["nginx", "caddy"])
  scenario(`behind ${name}, at the root and under a path, it draws, plays and sounds`, async (shop) => {
    cpSync(YARD, join(shop.folder, "yard"), { recursive: true });
    cpSync(join(world("factory"), "audio/de/storm.ogg"), join(shop.folder, "yard/storm.ogg"));
    appendFileSync(join(shop.folder, "yard/world.yaml"), SPEECH);
    const proxy = await shop.proxy(name);
    const folders = [`${proxy.url}/`, `${proxy.url}/harbour/`];
    const servers = await Promise.all(
      folders.map((url) => shop.serve("serve", "yard", "--no-record", "--public", url)),
    );
    await proxy.leadTo(servers.map(({ port }) => port));

    const page = await shop.open(`${proxy.url}/healthz`, { ignoreHTTPSErrors: true });
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    for (const [index, { web_url }] of servers.entries()) {
      // In the same tab, so that the second must not take the first's choice of name for its own.
      await page.goto(web_url.replace("harbour/", "harbour"));
      await shows(page, ".join", "A walled yard.");
      await page.locator(".join input").fill("ann");
      await page.locator(".join .primary").click();
      await hasColor(page, [2.5, 2.5], GUEST);
      await type(page, "open chest 1");
      await page.waitForFunction(() => document.querySelector("audio").currentTime > 0);
      const key = new URL(web_url).hash.replace("#key=", "");
      const files = requests.splice(0).filter((url) => url.includes("?key="));
      for (const folder of ["phrases", "image", "audio"])
        assert.ok(files.some((url) => url.startsWith(folders[index] + folder)));
      assert.ok(files.every((url) => !url.includes(key)));
    }
  });
