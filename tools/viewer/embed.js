// node embed.js FILE: bundles the viewer, and writes its files as the C++ that files.h declares.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const page = (name) => readFileSync(here(`page/${name}`));

const script = buildSync({
  entryPoints: [here("src/main.ts")],
  bundle: true,
  format: "esm",
  target: "es2022",
  minifyWhitespace: true,
  write: false,
}).outputFiles[0].contents;

const files = [
  ["/", "text/html", page("index.html")],
  ["/style.css", "text/css", page("style.css")],
  ["/icon.svg", "image/svg+xml", page("icon.svg")],
  ["/viewer.js", "text/javascript", script],
];

const octal = (byte) => `\\${byte.toString(8).padStart(3, "0")}`;
const rows = files.map(([path, type, bytes]) => {
  const literal = Array.from(bytes, octal).join("");
  return `      {"${path}", "${type}; charset=utf-8", {"${literal}", ${bytes.length}}},`;
});

writeFileSync(
  process.argv[2],
  `#include "tools/viewer/files.h"

std::vector<townsfolk::net::StaticFile> townsfolk::viewer::files() {
  return {
${rows.join("\n")}
  };
}
`,
);
