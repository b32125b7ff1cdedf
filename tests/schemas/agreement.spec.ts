// A table of keys gives each value's shape and says which keys are required, but the loader's code
// reads the value. These tests change one key at a time, to find a table that is stricter than its code.
import { cpSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";

import { expect, test } from "@playwright/test";
import { stringify } from "yaml";

import { complaints, isMap, kindOf, readYaml, run } from "./schemas.js";

// Undefined removes the key.
const OTHER_VALUES = [undefined, null, 1, "yes", []];

/** Changes each key below `value` in turn, and yields while the change is in place. */
function* changes(value: unknown, path: string, seen: Set<string>): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* changes(item, path, seen);
  if (!isMap(value)) return;
  for (const [key, original] of Object.entries(value)) {
    const place = `${path}/${key}`;
    for (const other of seen.has(place) ? [] : OTHER_VALUES) {
      value[key] = other;
      yield `${place}: ${JSON.stringify(other)}`;
    }
    value[key] = original;
    seen.add(place);
    yield* changes(original, key, seen);
  }
}

function expectAgreement(file: string, value: unknown, seen: Set<string>) {
  const kind = kindOf(file);
  cpSync(dirname(file), test.info().outputPath(), { recursive: true });
  const copy = test.info().outputPath(basename(file));
  const loads = () => {
    writeFileSync(copy, stringify(value));
    return run(kind === "tree" ? "tree" : "check", copy).status === 0;
  };
  expect(loads(), file).toBe(true);
  const disputed = [];
  for (const change of changes(value, "", seen)) {
    if (complaints(kind, JSON.parse(JSON.stringify(value))) && loads()) disputed.push(change);
  }
  expect.soft(disputed, file).toEqual([]);
}

test("the loader refuses every changed world that the schema refuses", () => {
  test.slow();
  const seen = new Set<string>();
  for (const file of [
    "tests/fuzz/seeds/worlds/faculties.yaml",
    "examples/reef/world.yaml",
    "examples/harbour/world.yaml",
    "examples/village/world.yaml",
  ]) {
    expectAgreement(file, readYaml(file), seen);
  }
  const file = "tests/schemas/loose_forms.yaml";
  const defaults = readYaml("server/world/minds/defaults.yaml") as { emotions: { fear: object } };
  // All emotions share one table.
  const minds = { ...defaults, emotions: { fear: defaults.emotions.fear }, roles: {} };
  expectAgreement(file, { ...(readYaml(file) as object), minds }, seen);
  expect(seen.size).toBeGreaterThan(200);
});

test("the loader refuses every changed tree that the schema refuses", () => {
  const seen = new Set<string>();
  for (const file of ["tests/fuzz/seeds/trees/nodes.yaml", "tests/fuzz/seeds/trees/states.yaml"]) {
    expectAgreement(file, readYaml(file), seen);
  }
  expect(seen.size).toBeGreaterThan(30);
});
