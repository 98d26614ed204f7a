// Bundles the viewer into dist/, which is committed so that building the server needs no Node.
import { build } from "esbuild";
import { copyFileSync, readFileSync } from "node:fs";

const licence = readFileSync("node_modules/@msgpack/msgpack/LICENSE", "utf8").trim();
await build({
  entryPoints: { viewer: "src/main.ts" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  banner: { js: `/* Built from client/web/src. Includes @msgpack/msgpack:\n${licence} */` },
});
await build({ entryPoints: ["src/viewer.css"], outdir: "dist", minify: true });
copyFileSync("src/index.html", "dist/index.html");
