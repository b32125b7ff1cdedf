import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { Ajv, type ValidateFunction } from "ajv";
import { parse } from "yaml";

import { PROGRAM } from "../../tools/bench/viewer/server.js";

export const KINDS = ["world", "tree", "test", "settings"] as const;
export type Kind = (typeof KINDS)[number];

export function run(...options: string[]) {
  return spawnSync(PROGRAM, options, { encoding: "utf8" });
}

const validators = new Map<Kind, ValidateFunction>();

/** What the program's schema finds wrong with a value. It is empty for a valid one. */
export function complaints(kind: Kind, value: unknown): string {
  let validate = validators.get(kind);
  if (!validate) {
    const ajv = new Ajv({ strictTypes: false, allowMatchingProperties: true });
    validate = ajv.compile(JSON.parse(run("schema", kind).stdout) as object);
    validators.set(kind, validate);
  }
  if (validate(value)) return "";
  return (validate.errors ?? [])
    .map((error) => `${error.instancePath} ${error.message ?? ""} ${JSON.stringify(error.params)}`)
    .join("\n");
}

export function fromYaml(text: string, merge = true): unknown {
  return parse(text, { merge });
}

export function readYaml(file: string, merge = true): unknown {
  return fromYaml(readFileSync(file, "utf8"), merge);
}

export function filesIn(folder: string, ending: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending) && !name.includes("node_modules"))
    .map((name) => join(folder, name));
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function kindOf(file: string): Kind {
  if (file.endsWith("serve.yaml")) return "settings";
  if (file.endsWith(".test.yaml")) return "test";
  const value = readYaml(file);
  return isMap(value) && "tree" in value ? "tree" : "world";
}
