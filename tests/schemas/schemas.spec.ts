import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

import { expect, test } from "@playwright/test";

import {
  complaints,
  filesIn,
  fromYaml,
  isMap,
  type Kind,
  kindOf,
  KINDS,
  readYaml,
  run,
} from "./schemas.js";

const LOOSE_FORMS = "tests/schemas/loose_forms.yaml";

/** The schema that a file's first line names for editors. */
function schemaNamedBy(file: string): string {
  const line = /^# yaml-language-server: \$schema=(.+)\n/.exec(readFileSync(file, "utf8"));
  return line?.[1] ? resolve(dirname(file), line[1]) : "no schema";
}

/** Every entry of every `properties` in a schema, at any depth. */
function keysIn(schema: unknown): [string, unknown][] {
  if (typeof schema !== "object" || schema === null) return [];
  const own = isMap(schema) && isMap(schema.properties) ? Object.entries(schema.properties) : [];
  return [...own, ...Object.values(schema).flatMap(keysIn)];
}

test("the folder schemas/ holds what the program writes", () => {
  const folder = test.info().outputPath("new/schemas");
  const { files } = JSON.parse(run("schema", "--out", folder, "--json").stdout) as {
    files: string[];
  };
  expect(files).toEqual(KINDS.map((kind) => join(folder, `${kind}.schema.json`)));
  expect(readdirSync("schemas")).toEqual(readdirSync(folder));
  for (const kind of KINDS) {
    const written = readFileSync(join(folder, `${kind}.schema.json`), "utf8");
    expect(run("schema", kind).stdout === written).toBe(true);
    const current = readFileSync(`schemas/${kind}.schema.json`, "utf8") === written;
    expect(current, "run `tools/dev run schema --out schemas`").toBe(true);
  }
});

test("the command says what is wrong with its arguments", () => {
  const misspelled = run("schema", "wrold");
  expect(misspelled.status).toBe(2);
  expect(misspelled.stderr).toContain("did you mean 'world'");
  expect(run("schema").status).toBe(2);
  expect(run("schema", "world", "--out", test.info().outputPath()).status).toBe(2);
  const blocked = run("schema", "--out", join(LOOSE_FORMS, "schemas"));
  expect(blocked.status).toBe(1);
  expect(blocked.stderr).toContain("cannot make the folder");
});

test("every key has a description", () => {
  for (const kind of KINDS) {
    const keys = keysIn(JSON.parse(run("schema", kind).stdout));
    expect(keys.length).toBeGreaterThan(5);
    for (const [name, schema] of keys) {
      expect(isMap(schema) && schema.description, `${name} in ${kind}`).toMatch(/^\w.{2,}\.$/);
    }
  }
});

test("every example names its schema, and fits it", () => {
  const files = filesIn("examples", ".yaml");
  expect(files.length).toBeGreaterThan(5);
  for (const file of files) {
    expect(schemaNamedBy(file), file).toBe(resolve(`schemas/${kindOf(file)}.schema.json`));
    expect(complaints(kindOf(file), readYaml(file)), file).toBe("");
  }
});

test("the built-in files, the packaged settings and the files of earlier releases fit", () => {
  const folders = [
    "server/world/trees/builtin",
    "tests/cluster_end_to_end/golden",
    "tests/deploy/release-0.1.0",
    "tests/fuzz/seeds",
    "tests/store/golden",
  ];
  for (const file of [
    "deploy/serve.yaml",
    "tests/state/borough.yaml",
    ...folders.flatMap((folder) => filesIn(folder, ".yaml")),
  ]) {
    expect(complaints(kindOf(file), readYaml(file)), file).toBe("");
  }
  expect(complaints("world", { minds: readYaml("server/world/minds/defaults.yaml") })).toBe("");
});

test("the worlds, trees, tests and settings in the manual fit", () => {
  const marks: [string, Kind][] = [
    ["map", "world"],
    ["minds", "world"],
    ["tree", "tree"],
    ["tests", "test"],
    ["world", "settings"],
  ];
  let checked = 0;
  for (const page of ["README.md", ...filesIn("docs", ".md")]) {
    for (const [, text = ""] of readFileSync(page, "utf8").matchAll(/```yaml\n(.*?) *```/gs)) {
      const kind = marks.find(([key]) => new RegExp(`^${key}:`, "m").test(text))?.[1];
      if (!kind) continue;
      expect(complaints(kind, fromYaml(text)), page).toBe("");
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(5);
});

test("a new town names a schema beside it, and fits it", () => {
  const folder = test.info().outputPath("town");
  mkdirSync(join(folder, "schemas"), { recursive: true });
  writeFileSync(join(folder, "schemas/tree.schema.json"), "mine");
  expect(run("new", folder, "--npcs", "20000").status).toBe(0);
  const world = join(folder, "world.yaml");
  expect(readFileSync(world, "utf8")).toMatch(/^.*=schemas\/world.schema.json\n/);
  expect(readFileSync(schemaNamedBy(world), "utf8") === run("schema", "world").stdout).toBe(true);
  expect(readFileSync(join(folder, "schemas/tree.schema.json"), "utf8")).toBe("mine");
  expect(complaints("world", readYaml(world))).toBe("");
});

test("loosely written values fit, whether or not the validator expands merges", () => {
  expect(run("check", LOOSE_FORMS).status).toBe(0);
  expect(complaints("world", readYaml(LOOSE_FORMS))).toBe("");
  expect(complaints("world", readYaml(LOOSE_FORMS, false))).toBe("");
  const file = test.info().outputPath("serve.yaml");
  for (const text of [
    "",
    "{key-file: 1, watch: 1, limit_loopback: no, npcs: '5', allow_origin: [a, b]}",
  ]) {
    writeFileSync(file, text);
    expect(run("serve", "--config", file, "--show-settings").status).toBe(0);
    expect(complaints("settings", fromYaml(text))).toBe("");
  }
});

test("a file that is only included fits", () => {
  for (const text of [
    "",
    "people: [{from: story.csv}]",
    "minds: {stimuli: {bell: {loudness: 2}}}",
  ]) {
    expect(complaints("world", fromYaml(text)), text).toBe("");
  }
});

const MISTAKES: [Kind, string, string][] = [
  ["world", "plaecs: []", '"plaecs"'],
  ["world", "places: [{name: well, capacty: 3}]", '"capacty"'],
  ["world", "places: {name: well}", "/places must be array"],
  ["world", "places: [{name: well, at: [1]}]", "fewer than 2 items"],
  ["world", "places: [{name: well, radius: wide}]", "/radius must match"],
  ["world", "places: [{name: well, capacity: 1.5}]", "/capacity must be integer"],
  ["world", "places: [{name: well, indoors: maybe}]", "/indoors must be boolean"],
  ["world", "places: [{name: well, slots: {radius: 3}}]", "required property 'ring'"],
  ["world", "clock: {day_length: 48}", "/day_length must be string"],
  ["world", "people: [{count: 3}]", "required property 'role'"],
  ["world", "schedules: {a: [{go: home, do: idle}]}", "required property 'at'"],
  ["world", "schedules: {a: [{at: noon, do: idle}]}", "required property 'go'"],
  ["world", "overrides: [{name: curfew, go: home, do: sleep}]", "required property 'when'"],
  ["world", "calendar: {occasions: {fair: {evry: 5d}}}", '"evry"'],
  ["world", "clock: {start: 6}", "/start must be string"],
  [
    "world",
    "habitats: [{name: pond, at: [1, 1], radius: 1, medium: lava}]",
    "/medium must be equal",
  ],
  ["world", "minds: {emotions: {fear: {when: {evnt: bad}}}}", '"evnt"'],
  ["world", "attributes: {coin: {range: [0, 9], wieght: 2}}", '"wieght"'],
  ["world", "templates: {sit: {parameters: {n: 1}}}", "required property 'tree'"],
  ["world", "templates: {sit: [{paly: sit}]}", '"paly"'],
  ["tree", "{tree: rest}", "required property 'format'"],
  ["tree", "{format: 1, tree: [rset]}", "/tree/0 must match"],
  ["tree", "{format: 1, tree: {count: 2}}", "/tree must NOT be valid"],
  ["tree", "{format: 1, tree: {go: home, wait: 2s}}", "property name must be valid"],
  ["tree", "{format: 1, tree: {go: home, count: 2}}", "property name must be valid"],
  ["tree", "{format: 1, tree: {go: home, weight: 2}}", "/tree boolean schema is false"],
  ["tree", "{format: 1, tree: {go: {to: home, pase: 2}}}", '"pase"'],
  ["tree", "{format: 1, tree: {go: {pace: 2}}}", "required property 'to'"],
  ["tree", "{format: 1, tree: {repeat: rest}}", "required property 'count'"],
  ["tree", "{format: 1, tree: {states: {open: {nxt: shut}}}}", '"nxt"'],
  ["test", "tests: [{name: a, expect: [{nobody: outdoors}]}]", "required property 'for'"],
  ["test", "tests: [{name: a, for: 1h, expect: [{nobdy: outdoors}]}]", '"nobdy"'],
  ["settings", "lisen: 127.0.0.1:7400", '"lisen"'],
  ["settings", "threads: many", "/threads must match"],
  ["settings", "key-file: [a, b]", "/key-file must be string"],
];

test("unknown keys, wrong kinds of value and missing keys are refused", () => {
  for (const [kind, text, complaint] of MISTAKES) {
    expect.soft(complaints(kind, fromYaml(text)), text).toContain(complaint);
  }
});
