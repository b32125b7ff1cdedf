// write.mjs FOLDER: has the real program store a town with a little of everything in that folder.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Director } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

import { PROGRAM, Server } from "../../../../tools/bench/viewer/server.js";

const SCRIPT = "tests/store/golden/script";
const TICKS_PER_HOUR = 400;
const PLAYER = 7;
const FAR_CORNER = { x: 62, y: 0, z: 38 };
const NPC = { dancer: 0, crier: 1, guard: 2, otherGuard: 3, merchant: 4, neighbour: 6 };

const folder = resolve(process.argv[2] ?? "");
const state = join(folder, "killed");
const policy = join(folder, "town.policy");
const options = ["--state", state, "--policy", policy];
const server = new Server(options);
let worldText = "";

function saveWorldFile(name: string, text: string): void {
  server.save(name, text);
  writeFileSync(join(folder, "world", name), text);
  if (name === "world.yaml") worldText = text;
}

async function connect(): Promise<Director> {
  await server.start();
  const town = new Director(tcp("127.0.0.1", server.gamePort));
  await town.setPace({ paused: true });
  return town;
}

async function run(town: Director, ticks: number): Promise<void> {
  for (let left = ticks; left > 0; left -= 60) await town.step(Math.min(left, 60));
}

async function reload(town: Director, from: string, to: string): Promise<void> {
  saveWorldFile("world.yaml", worldText.replace(from, to));
  await town.reload();
}

async function setRank(town: Director, npcId: number, rank: number): Promise<void> {
  const attributes = [
    { name: "rank", value: { case: "number", value: rank } },
    { name: "title", value: { case: "text", value: "captain" } },
    { name: "outlaw", value: { case: "flag", value: true } },
  ] as const;
  await town.order({ case: "setAttributes", value: { npcId, attributes: [...attributes] } });
}

async function block(town: Director, name: string, x: number, z: number): Promise<void> {
  const value = { name, centre: { x, y: 0, z }, lengthM: 8, widthM: 8 };
  await town.order({ case: "blockGround", value });
}

async function meetPlayer(town: Director): Promise<void> {
  const { position } = await town.explain(NPC.crier);
  town.placeAvatar(PLAYER, {
    position: { x: position?.x ?? 0, y: 0, z: position?.z ?? 0 },
    viewRangeM: 20,
  });
  await town.step();
  await town.give(NPC.crier, "a silver bell", PLAYER);
  const blow = { name: "blow", byAvatarId: PLAYER, toNpcId: NPC.neighbour + 1 };
  await town.order({ case: "emitStimulus", value: blow });
  await run(town, 100);
  town.removeAvatar(PLAYER);
}

async function giveOrders(town: Director): Promise<void> {
  const rook = await town.spawn({ like: "visitor", name: "Rook" });
  const passing = await town.spawn({ like: "neighbour" });
  await town.spawn({ like: "guard", position: { x: 40, y: 0, z: 4 } });
  await setRank(town, rook.npcId, 3);
  await setRank(town, NPC.guard, 2.5);
  for (const npcId of [passing.npcId, NPC.neighbour + 2]) {
    await town.order({ case: "removeNpc", value: { npcId } });
  }
  await block(town, "fence round the pen", 4, 36);
  const rows = [
    { at: "05:00", go: "pen", activity: "idle", interruptible: false },
    { at: "sunset-30min", go: "home", activity: "sleep" },
  ];
  await town.order({ case: "setSchedule", value: { npcId: NPC.merchant + 1, rows } });
  await town.order({ case: "setSchedule", value: { npcId: NPC.neighbour + 3, name: "night-owl" } });
  const targets = [{ attribute: "wealth", atLeast: 150 }];
  await town.order({ case: "setGoal", value: { npcId: NPC.neighbour + 4, targets, days: 6 } });
}

async function holdGuard(town: Director): Promise<void> {
  const npcId = NPC.otherGuard;
  await town.order({ case: "holdNpc", value: { npcId, leaseS: 600 } });
  await town.order({ case: "moveHeldNpc", value: { npcId, to: { x: 60, y: 0, z: 3 }, pace: 0.2 } });
  await town.order({ case: "animateHeldNpc", value: { npcId, animation: "salute" } });
}

async function runUntilTwoTalk(town: Director): Promise<void> {
  const talks = (): Promise<boolean> =>
    town.findNpcs().then((npcs) => npcs.some((npc) => npc.activity === "talk"));
  while (!(await talks())) await run(town, 20);
}

/** Two days and a morning, with a reload that leaves a gap in the ids. It ends with SIGTERM. */
async function firstRun(): Promise<void> {
  const town = await connect();
  await run(town, 3 * TICKS_PER_HOUR);
  await meetPlayer(town);
  await giveOrders(town);
  await reload(town, "neighbour, count: 16", "neighbour, count: 14");
  await reload(town, "Guard, count: 2", "Guard, count: 3");
  await run(town, 47 * TICKS_PER_HOUR + 200);
  await town.order({ case: "setPlaceEvent", value: { place: "soapbox", open: true } });
  const goal = { who: { case: "species", value: "pike" }, what: { case: "beAt", value: "pond" } };
  await town.order({ case: "setCreatureGoal", value: { ...goal, until: "20:00" } as object });
  await holdGuard(town);
  await run(town, 200);
  await runUntilTwoTalk(town);
  await town.order({ case: "emitStimulus", value: { name: "blow", toNpcId: NPC.otherGuard } });
  await town.order({ case: "emitStimulus", value: { name: "bang", position: FAR_CORNER } });
  await run(town, 4);
  town.close();
  await server.stop();
  cpSync(join(state, "town.sqlite"), join(folder, "stopped.sqlite"));
}

/** Ticks, a reload and its save, and then orders to the paused town. It ends with SIGKILL. */
async function secondRun(): Promise<void> {
  options.push("--record", join(folder, "recording"));
  const town = await connect();
  await run(town, 100);
  await setRank(town, (await town.spawn({ like: "visitor", name: "Wren" })).npcId, 4);
  await town.order({ case: "removeNpc", value: { npcId: NPC.neighbour + 5 } });
  await run(town, 100);
  await reload(town, "merchant, count: 2", "merchant, count: 3");
  await sleep(1000);
  await setRank(town, NPC.dancer, 5);
  await block(town, "cart", 44, 24);
  await town.spawn({ like: "merchant", name: "Finch" });
  await town.order({ case: "removeNpc", value: { npcId: NPC.neighbour + 6 } });
  await town.order({ case: "holdNpc", value: { npcId: NPC.merchant, leaseS: 60 } });
  await town.setPace({ speed: 3 });
  town.close();
  await server.stop("SIGKILL");
}

mkdirSync(join(folder, "world"), { recursive: true });
for (const name of ["world.yaml", "lanes.map", "crier.yaml"]) {
  saveWorldFile(name, readFileSync(join(SCRIPT, name), "utf8"));
}
execFileSync(PROGRAM, ["train", join(folder, "world"), "--out", policy]);
try {
  await firstRun();
  await secondRun();
} finally {
  await server.remove();
}
