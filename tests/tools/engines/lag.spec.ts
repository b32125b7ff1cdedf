// Each library against the real program, through a poor network.
import { setTimeout as sleep } from "node:timers/promises";

import { expect } from "@playwright/test";
import { Client, RelayedView, type View } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

import { STATE, type Drawing, type Probe } from "./probes.js";
import { eachReports, eachSeesEveryone, GUARD, NPCS, soon, test } from "./town.js";

const [DELAY_MS, JITTER_MS] = [150, 50];
const WATCH_MS = 5000;
// A brisk walk, and the closing of an anchor's 10 cm in a tenth of a second, with room to spare.
const SPEED_MAX_M_S = 4;
const JUMP_MAX_M = 0.005;

// A stall of the whole machine is a longer delay than the proxy's, and may show.
test.describe.configure({ retries: 2 });

/** `jumpM` is how much further a body went between two drawings than it could have walked. */
function measure(drawings: Drawing[]) {
  const found = { steps: 0, jumpM: 0, speedMaxMS: 0, guardM: 0 };
  drawings.forEach(({ timeS, npcs }, index) => {
    const before = drawings[index - 1];
    for (const [id, { x, y, z }] of npcs) {
      const from = before?.npcs.get(id);
      if (!before || !from) continue;
      const stepM = Math.hypot(x - from.x, y - from.y, z - from.z);
      found.steps++;
      found.jumpM = Math.max(found.jumpM, stepM - SPEED_MAX_M_S * (timeS - before.timeS));
      found.speedMaxMS = Math.max(found.speedMaxMS, stepM / (timeS - before.timeS));
      if (id === GUARD.id) found.guardM += stepM;
    }
  });
  return found;
}

/** What the simplest client would draw: each latest anchor, carried on to the present. */
async function drawNaively(view: View): Promise<Drawing[]> {
  const drawings: Drawing[] = [];
  for (const endMs = performance.now() + WATCH_MS; performance.now() < endMs; ) {
    await sleep(10);
    const nowMs = performance.now();
    const tick = view.renderTick(nowMs) + 6;
    const npcs: Drawing["npcs"] = new Map();
    for (const { kind, id, track } of view.replica.bodies()) {
      const { x, y, z, velocityX, velocityZ, tick: from } = track.anchorAt(Infinity);
      if (kind !== "npc") continue;
      npcs.set(id, { x: x + velocityX * (tick - from), y, z: z + velocityZ * (tick - from) });
    }
    drawings.push({ timeS: nowMs / 1000, state: STATE.live, npcs });
  }
  return drawings;
}

async function expectNoJumps(probes: Probe[], control: View): Promise<void> {
  await eachSeesEveryone(probes);
  const naive = measure(await drawNaively(control));
  console.log("with no smoothing", JSON.stringify(naive));
  expect(naive.jumpM, "the measure can see a jump").toBeGreaterThan(10 * JUMP_MAX_M);
  for (const { drawings, library } of probes) {
    const found = measure(drawings);
    console.log(library.name, JSON.stringify(found));
    expect(found.jumpM, library.name).toBeLessThan(JUMP_MAX_M);
    expect(found.guardM, library.name).toBeGreaterThan(3);
  }
}

test("through delay and jitter nobody jumps, and a silent link is noticed and mended", async ({
  rig,
}) => {
  const proxy = await rig.proxy(await rig.serve(), DELAY_MS, JITTER_MS);
  const probes = rig.probes({ port: proxy.port });
  for (const probe of probes) probe.moveTo(5, 20);
  const control = new Client(tcp("127.0.0.1", proxy.port), { spectator: true });
  rig.later(() => control.close());
  control.move({ position: { x: 5, y: 0, z: 20 }, viewRangeM: 100 });
  await expectNoJumps(probes, control);
  for (const { reports } of probes) expect(reports.join()).not.toContain("disconnected");

  proxy.losing.toClient = proxy.losing.toServer = true;
  await eachReports(probes, /disconnected 0 the server fell silent/);
  for (const probe of probes) {
    expect(probe.reports.filter((line) => /^leave \d+ 0$/.test(line))).toHaveLength(NPCS);
    await soon(() => probe.latest?.state).toBe(STATE.connecting);
  }
  proxy.reset();
  await eachSeesEveryone(probes);
});

test("a view that is relayed through delay and jitter is as smooth, and shows silence", async ({
  rig,
}) => {
  const proxy = await rig.proxy(await rig.serve(), DELAY_MS, JITTER_MS);
  const director = rig.director(proxy.port);
  const probes = rig.probes({ port: 0 });
  const control = new RelayedView();
  const receivers = [
    (payload: Uint8Array) => control.receive(payload),
    ...probes.map(({ driver }) => (payload: Uint8Array) => {
      driver.obey(`feed ${Buffer.from(payload).toString("hex")}`);
    }),
  ];
  for (const probe of probes) await soon(() => probe.latest?.state).toBe(STATE.connecting);
  receivers.forEach((receive, index) => {
    director.placeAvatar(index + 1, { position: { x: 5, y: 0, z: 20 }, viewRangeM: 100 });
    director.startView(index + 1, receive);
  });
  await expectNoJumps(probes, control);

  receivers.forEach((_, index) => director.setViewPaused(index + 1, true));
  for (const probe of probes) await soon(() => probe.latest?.state).toBe(STATE.silent);
  receivers.forEach((_, index) => director.setViewPaused(index + 1, false));
  for (const probe of probes) {
    await soon(() => probe.latest?.state).toBe(STATE.live);
    expect(probe.latest?.npcs.size).toBe(NPCS);
  }
});
