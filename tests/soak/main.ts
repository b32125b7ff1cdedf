// main.mjs SECONDS [--any-growth]: a real server that keeps its state, with clients coming and going.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Server } from "../../tools/bench/viewer/server.js";
import { countDescriptors, findGrowth, takeSample, type Sample } from "./samples.js";
import { beRude, direct, play, scrape, tally } from "./visits.js";

const SAMPLES = 360;
const SAMPLES_PER_LINE = 12;
const RELOADS = 15;
const PLAYERS_EACH_WAY = 3;

const seconds = Number(process.argv[2]);
if (!(seconds >= 10 && seconds <= 604_800)) {
  console.error("Give the soak's length in seconds, from 10 to 604800.");
  process.exit(2);
}

async function keepBusy(server: Server, going: () => boolean): Promise<void> {
  let reloadAtMs = Date.now();
  const visits = [
    () => beRude(server),
    () => scrape(server),
    () => {
      const reloading = Date.now() >= reloadAtMs;
      if (reloading) reloadAtMs += (seconds * 1000) / RELOADS;
      return direct(server, reloading);
    },
  ];
  for (let count = 0; count < PLAYERS_EACH_WAY; count++) {
    visits.push(
      () => play(server, "tcp"),
      () => play(server, "webSocket"),
    );
  }
  await Promise.all(
    visits.map(async (visit) => {
      while (going()) await visit();
    }),
  );
}

async function keepSampling(server: Server, state: string, samples: Sample[]): Promise<void> {
  while (samples.length < SAMPLES) {
    await sleep((seconds * 1000) / SAMPLES);
    if (samples.push(takeSample(server.pid, state)) % SAMPLES_PER_LINE > 0) continue;
    console.log(`${Math.round((100 * samples.length) / SAMPLES)}%`, JSON.stringify(samples.at(-1)));
  }
}

/** A save opens a few for a moment. */
async function fewestDescriptors(server: Server, looks: number, enough = 0): Promise<number> {
  let fewest = Infinity;
  for (let look = 0; look < looks && fewest > enough; look++) {
    fewest = Math.min(fewest, countDescriptors(server.pid));
    await sleep(200);
  }
  return fewest;
}

async function soak(server: Server, state: string): Promise<string[]> {
  for (const name of ["world.yaml", "lanes.map"]) {
    server.save(name, readFileSync(join("examples/village", name), "utf8"));
  }
  await server.start();
  const descriptorsBefore = await fewestDescriptors(server, 10);
  const samples: Sample[] = [];
  await Promise.all([
    keepBusy(server, () => samples.length < SAMPLES),
    keepSampling(server, state, samples),
  ]);

  const faults = process.argv.includes("--any-growth") ? [] : findGrowth(samples);
  const descriptorsAfter = await fewestDescriptors(server, 100, descriptorsBefore);
  console.log(`descriptors with no client: ${descriptorsBefore} before, ${descriptorsAfter} after`);
  if (descriptorsAfter > descriptorsBefore) faults.push("descriptors were left open");
  const saves = await server.metric('townsfolk_saves_total{result="ok"}');
  const done = { ...tally, saves };
  console.log(JSON.stringify(done), `${await server.metric("process_cpu_seconds_total")} s of CPU`);
  for (const [what, count] of Object.entries(done)) if (!(count > 0)) faults.push(`no ${what}`);
  const status = await server.stop();
  if (status !== 0) faults.push(`the server ended with ${status}`);
  return faults;
}

const state = mkdtempSync(join(tmpdir(), "townsfolk-soak-"));
const saveEvery = `${Math.min(Math.ceil(seconds / 90), 60)}s`;
const options = ["--npcs", "200", "--threads", "1", "--state", state, "--save-every", saveEvery];
const server = new Server(options);
const faults = await soak(server, state).catch((error: unknown) => [String(error)]);
await server.remove();
rmSync(state, { recursive: true });
console.log(faults.length > 0 ? `${server.log}\nFAILED: ${faults.join("; ")}` : "Passed.");
process.exit(faults.length > 0 ? 1 : 0);
