import js from "@eslint/js";
import typescript from "typescript-eslint";

const globals = [
  "process",
  "console",
  "document",
  "window",
  "performance",
  "requestAnimationFrame",
  "setTimeout",
  "URL",
  "Troupe",
];

export default typescript.config(
  { ignores: ["dist", "protocol/lib"] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    files: ["**/*.js"],
    languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, "readonly"])) },
  },
);
