#!/usr/bin/env node
// docs/performance/viewer.md gives the method.
import { setTimeout as sleep } from "node:timers/promises";

import { chromium, type Page } from "@playwright/test";
import { Client } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

import { launchOptions, VIEWPORT } from "./browser.js";
import { Server } from "./server.js";

const IN_VIEW = 5000;
const MEASURED_MS = 8000;

function judge(what: string, figure: number, target: number, met: boolean): void {
  console.log(
    `viewer.${what} figure=${+figure.toPrecision(5)} target=${target} ${met ? "ok" : "short"}`,
  );
  if (!met) process.exitCode = 1;
}

function note(what: string, figure: number, unit: string): void {
  console.error(`#   viewer.${what} ${+figure.toPrecision(5)} ${unit}`);
}

/** Runs `measure` against five roles who stroll on open ground of this size. */
async function withStrollers(
  npcs: number,
  [x, z]: [number, number],
  measure: (server: Server) => Promise<void>,
) {
  const group = (role: string) => ({ role, count: npcs / 5, home: "corner", schedule: "stroller" });
  const world = {
    format: 1,
    clock: { start: "10:00" },
    map: { size: [x, z] },
    places: [{ tags: ["corner"], count: npcs / 25, radius: 25 }],
    schedules: { stroller: [{ at: "06:00", go: "corner", do: "stroll" }] },
    people: ["a", "b", "c", "d", "e"].map(group),
  };
  const server = new Server(["--threads", "1"]);
  try {
    server.save("world.yaml", JSON.stringify(world));
    await server.start();
    await measure(server);
  } finally {
    await server.remove();
  }
}

/** The time of each call of Viewer.frame(), and the fewest NPCs that one of them drew. */
function timeFrames(page: Page): Promise<{ framesMs: number[]; fewest: number }> {
  return page.evaluate(async (forMs) => {
    const result = { framesMs: [] as number[], fewest: Infinity };
    const frame = viewer.frame.bind(viewer);
    viewer.frame = (nowMs) => {
      const startMs = performance.now();
      frame(nowMs);
      result.framesMs.push(performance.now() - startMs);
      result.fewest = Math.min(result.fewest, viewer.map.crowd.marks.length);
    };
    await new Promise((resolve) => setTimeout(resolve, forMs));
    viewer.frame = frame;
    return result;
  }, MEASURED_MS);
}

async function measureFrames(server: Server): Promise<void> {
  const browser = await chromium.launch(launchOptions());
  try {
    const page = await browser.newPage({ viewport: VIEWPORT });
    await page.goto(`${server.url}?width=280`);
    await page.waitForFunction((count) => viewer.map.crowd.marks.length >= count, IN_VIEW);
    await sleep(2000);
    const tools = await page.context().newCDPSession(page);
    // CPU time, since on few cores the page's thread also waits for those that draw in software.
    await tools.send("Performance.enable", { timeDomain: "threadTicks" });
    const scriptMs = async (): Promise<number> => {
      const { metrics } = await tools.send("Performance.getMetrics");
      return 1000 * (metrics.find(({ name }) => name === "ScriptDuration")?.value ?? NaN);
    };
    const beforeMs = await scriptMs();
    const { framesMs, fewest } = await timeFrames(page);
    const perFrameMs = ((await scriptMs()) - beforeMs) / framesMs.length;
    judge("npcs_in_view", fewest, IN_VIEW, fewest >= IN_VIEW);
    judge("script_ms_per_frame", perFrameMs, 8, perFrameMs <= 8);
    framesMs.sort((a, b) => a - b);
    for (const percent of [50, 99]) {
      note(
        `draw_p${percent}`,
        framesMs[Math.floor((framesMs.length * percent) / 100)] ?? NaN,
        "ms",
      );
    }
    note("frames", (1000 * framesMs.length) / MEASURED_MS, "a second, drawn in software");
    note("walking", await server.metric("townsfolk_npcs_walking"), "NPCs");
  } finally {
    await browser.close();
  }
}

/** The server's CPU time in short spells with and without an inspector, taken in turn. */
async function measureInspecting(server: Server): Promise<void> {
  const client = new Client(tcp("127.0.0.1", server.gamePort));
  const spent = { idle: { cpuS: 0, ticks: 0 }, inspected: { cpuS: 0, ticks: 0 } };
  const read = () =>
    Promise.all([
      server.metric("process_cpu_seconds_total"),
      server.metric("townsfolk_tick_duration_seconds_count"),
    ]);
  await sleep(2000);
  for (let spell = 0; spell < 24; spell++) {
    const inspected = spell % 4 === 1 || spell % 4 === 2;
    const [cpuS, ticks] = await read();
    // Twice as often as the viewer asks.
    for (let ask = 0; ask < 4; ask++)
      await Promise.all([sleep(125), inspected && client.explain(1234)]);
    const after = await read();
    const sum = inspected ? spent.inspected : spent.idle;
    sum.cpuS += after[0] - cpuS;
    sum.ticks += after[1] - ticks;
  }
  client.close();
  const [idleMs, inspectedMs] = [spent.idle, spent.inspected].map(
    ({ cpuS, ticks }) => (1000 * cpuS) / ticks,
  ) as [number, number];
  note("cpu_per_tick", idleMs, "ms");
  note("cpu_per_tick_inspected", inspectedMs, "ms");
  judge("inspecting_cost_ratio", inspectedMs / idleMs, 1.05, inspectedMs / idleMs <= 1.05);
}

const parts = new Map([
  ["frame", () => withStrollers(IN_VIEW, [270, 150], measureFrames)],
  ["inspecting", () => withStrollers(40_000, [700, 700], measureInspecting)],
]);

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !parts.has(name));
if (unknown !== undefined) {
  console.error(`viewer has no part '${unknown}'. Its parts: ${[...parts.keys()].join(", ")}`);
  process.exit(2);
}
for (const [name, run] of parts) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  console.error(`# viewer: ${name}`);
  await run();
}
