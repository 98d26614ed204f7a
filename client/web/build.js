// Bundles the viewer into dist/, and the client alone into protocol/lib/. Both are committed, so that building
// and packaging the server need no Node.
import { build } from "esbuild";
import { copyFileSync, readFileSync, rmSync } from "node:fs";

const licence = readFileSync("node_modules/@msgpack/msgpack/LICENSE", "utf8").trim();

function bundle(folder, entry, outfile) {
  return build({
    entryPoints: [`${folder}/${entry}`],
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    banner: { js: `/* Built from client/web/${folder}. Includes @msgpack/msgpack:\n${licence} */` },
  });
}

await bundle("src", "main.ts", "dist/viewer.js");
await build({ entryPoints: ["src/viewer.css"], outdir: "dist", minify: true });
copyFileSync("src/index.html", "dist/index.html");

rmSync("protocol/lib", { recursive: true, force: true });
await bundle("protocol/src", "index.ts", "protocol/lib/index.js");
