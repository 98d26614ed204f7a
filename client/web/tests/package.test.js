// The JavaScript client as Troupe installs it, used by a game that has nothing else of the source.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { BUILD, INN, launchBrowser, ROOT, scenariosIn } from "./harness.js";

const scenario = scenariosIn(await launchBrowser());

const GAME = `
import { Client } from "troupe-client";

export async function drink(link: string): Promise<boolean> {
  const client = new Client(link, { name: "ann", token: Client.newToken() });
  // @ts-expect-error The types are there, and a command is text.
  void (() => client.command(3));
  const ack = await client.command("drink");
  client.close();
  return ack.ok;
}
`;
const PAGE = `<script type="importmap">{"imports": {"troupe-client": "/node_modules/troupe-client/lib/index.js"}}</script>`;

scenario("a web game installs the client, is checked against its types, and plays", async (shop) => {
  const run = (program, ...words) => execFileSync(program, words, { cwd: shop.folder, encoding: "utf8" });
  run("cmake", "--install", BUILD, "--prefix", join(shop.folder, "usr"));
  shop.write("package.json", `{"type": "module"}`);
  run("npm", "install", "--install-links", "--offline", "--cache", "cache", "./usr/share/troupe/javascript");
  const tsc = join(ROOT, "client/web/node_modules/.bin/tsc");
  run(tsc, "--strict", "--module", "nodenext", "--skipDefaultLibCheck", shop.write("game.ts", GAME));

  const site = createServer(({ url }, response) => {
    const isScript = url.endsWith(".js");
    response.setHeader("Content-Type", isScript ? "text/javascript" : "text/html");
    response.end(isScript ? readFileSync(join(shop.folder, url)) : PAGE);
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${site.address().port}`;
  const links = await shop.serve("serve", shop.write("inn.yaml", INN), "--allow-origin", origin);
  const page = await shop.open(origin);
  assert.equal(
    await page.evaluate(async (link) => (await import("/game.js")).drink(link), links.web_url),
    true,
  );
});
