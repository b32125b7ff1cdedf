import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { test as base, expect } from "@playwright/test";
import { Director, type DirectorOptions } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

import { Server } from "../../../tools/bench/viewer/server.js";
import { LIBRARIES, Probe, type Settings } from "./probes.js";
import { Proxy } from "./proxy.js";

export const SMITH = { id: 0, x: 10, z: 32 };
export const GUARD = { id: 1 };
export const STAGE = { x: 10, z: 10 };
export const BENCH = { x: 20, z: 36 };
export const WELL = { x: 20, z: 12 };
export const NPCS = 42;
export const KEYS = `townsfolk-keys 1\r\n# A comment.\r\n${"k".repeat(32)}\r\n${"old".repeat(11)}\r\n`;

// The strollers are crowded, so that they turn and jostle, and get many anchors.
const WORLD = `
format: 1
name: Yard
clock: {start: "10:00", day_length: 8h}
map: {size: [60, 40]}
places:
  - {name: forge, at: [${SMITH.x}, ${SMITH.z}]}
  - {name: beat, route: [[22, 3], [57, 3]]}
  - {name: yard, at: [40, 24], radius: 7}
  - name: stage
    at: [${STAGE.x}, ${STAGE.z}]
    slots: {ring: 8, radius: 4}
    event: {when: dance, reach: 5, invite: watch, willingness: 1}
  - name: bench
    at: [${BENCH.x}, ${BENCH.z}]
    seats: [{at: [-0.5, 0], facing: 90}, {at: [0.5, 0], facing: 90}]
  - {name: well, at: [${WELL.x}, ${WELL.z}], facing: 0, capacity: 1, queue: {spacing: 0.7}}
people:
  - {role: smith, name: Ada, home: forge, schedule: [{at: "09:00", go: forge, do: idle}]}
  - {role: guard, name: Bo, home: forge, schedule: [{at: "09:00", go: beat, do: patrol}]}
  - {role: idler, count: 40, home: yard, schedule: [{at: "09:00", go: yard, do: stroll}]}
`;

/** Makes the parts of a test, and ends them after it. */
export class Rig {
  private readonly endings: (() => unknown)[] = [];

  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  later(end: () => unknown): void {
    this.endings.unshift(end);
  }

  async serve(...options: string[]): Promise<Server> {
    const server = new Server(["--threads", "1", ...options]);
    this.later(() => server.remove());
    server.save("world.yaml", WORLD);
    await server.start();
    return server;
  }

  keyOptions(): string[] {
    writeFileSync(join(this.folder, "keys"), KEYS, { mode: 0o600 });
    return ["--key-file", join(this.folder, "keys")];
  }

  /** Self-signed, for those names. */
  certificate(stem: string, names: string): { options: string[]; text: string } {
    const [file, key] = [join(this.folder, `${stem}.pem`), join(this.folder, `${stem}.key`)];
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
    const rest = ["-addext", `subjectAltName=${names}`, "-keyout", key, "-out", file];
    execFileSync("openssl", [...request.split(" "), ...rest], { stdio: "ignore" });
    return { options: ["--tls-cert", file, "--tls-key", key], text: readFileSync(file, "utf8") };
  }

  async proxy(server: Server, delayMs = 0, jitterMs = 0): Promise<Proxy> {
    const proxy = await new Proxy(server.gamePort, delayMs, jitterMs).start();
    this.later(() => proxy.close());
    return proxy;
  }

  director(port: number, options?: DirectorOptions): Director {
    const director = new Director(tcp("127.0.0.1", port), options);
    this.later(() => director.close());
    return director;
  }

  /** One for each library. */
  probes(settings: Settings | ((index: number) => Settings), libraries = LIBRARIES): Probe[] {
    return libraries.map((library, index) => {
      const probe = new Probe(library, typeof settings === "function" ? settings(index) : settings);
      this.later(() => probe.driver.stop());
      return probe;
    });
  }

  async end(): Promise<void> {
    const results = await Promise.allSettled(this.endings.map(async (end) => await end()));
    expect(results.filter(({ status }) => status === "rejected")).toEqual([]);
  }
}

export const test = base.extend<{ rig: Rig }>({
  rig: async ({}, use, { outputDir }) => {
    const rig = new Rig(outputDir);
    await use(rig);
    await rig.end();
  },
});

/** Polls more often than Playwright does by itself. */
export const soon = <Value>(read: () => Value | Promise<Value>, message?: string) =>
  expect.poll(read, { message, intervals: [50] });

export async function eachSeesEveryone(probes: Probe[]): Promise<void> {
  for (const probe of probes)
    await soon(() => probe.latest?.npcs.size, probe.library.name).toBe(NPCS);
}

export async function eachReports(probes: Probe[], pattern: RegExp): Promise<void> {
  for (const { reports, library } of probes) {
    await soon(() => reports.join("\n"), library.name).toMatch(pattern);
  }
}
