// The TypeScript director, and the example game server, against the real program.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { expect } from "@playwright/test";
import { buildSync } from "esbuild";
import {
  CloseReason,
  EnterReason,
  RefusalReason,
  RelayedView,
  type Director,
} from "townsfolk-client";
import { mintToken } from "townsfolk-client/node";

import { eachReports, eachSeesEveryone, GUARD, KEYS, NPCS, SMITH, soon, test } from "./town.js";

const at = (x: number, z: number) => ({ position: { x, y: 0, z }, viewRangeM: 100 });
const whereIs = async (director: Director, id: number) =>
  (await director.findNpcs({ npcIds: [id] }))[0];

function watch(director: Director, avatarId: number): RelayedView {
  const view = new RelayedView();
  director.placeAvatar(avatarId, at(5, 20));
  director.startView(avatarId, (payload) => view.receive(payload));
  return view;
}

test("a hold outlives its lease, is seen by every library, and ends with its holder", async ({
  rig,
}) => {
  const { gamePort: port } = await rig.serve();
  const [director, onlooker] = [rig.director(port), rig.director(port)];
  const probes = rig.probes({ port });
  for (const probe of probes) probe.moveTo(5, 20);
  await eachSeesEveryone(probes);

  const hold = await director.hold(GUARD.id, 1);
  await hold.move({ to: { x: 20, y: 0, z: 10 }, teleport: true });
  await hold.say("Halt! 站住");
  await eachReports(probes, /line 1 Halt! 站住/);
  await sleep(1500);
  expect(await whereIs(onlooker, GUARD.id)).toMatchObject({
    held: true,
    position: { x: 20, z: 10 },
  });
  await hold.release();
  expect((await whereIs(onlooker, GUARD.id))?.held).toBe(false);

  const second = await director.hold(GUARD.id, 1);
  director.close();
  expect(second.held).toBe(false);
  await soon(async () => (await whereIs(onlooker, GUARD.id))?.held).toBe(false);
});

test("a hold lasts at any pace and over any step", async ({ rig }) => {
  const { gamePort: port } = await rig.serve();
  const [director, onlooker] = [rig.director(port), rig.director(port)];
  const hold = await director.hold(GUARD.id, 2);
  await hold.move({ to: { x: 20, y: 0, z: 10 }, teleport: true });
  const standing = { held: true, position: { x: 20, z: 10 } };

  await onlooker.setPace({ speed: 60 });
  for (let look = 0; look < 25; look++) {
    await sleep(100);
    expect(await whereIs(onlooker, GUARD.id)).toMatchObject(standing);
  }
  // More ticks at once than the longest lease has.
  await Promise.all(Array.from({ length: 250 }, () => onlooker.step(60)));
  expect(await whereIs(onlooker, GUARD.id)).toMatchObject(standing);
  await soon(() => hold.held).toBe(true);

  await onlooker.setPace({ paused: false });
  director.close();
  await soon(async () => (await whereIs(onlooker, GUARD.id))?.held).toBe(false);
});

test("a hold that is lost says so", async ({ rig }) => {
  const server = await rig.serve();
  const proxy = await rig.proxy(server);
  const [director, other] = [rig.director(proxy.port), rig.director(server.gamePort)];
  const release = { case: "releaseNpc", value: { npcId: GUARD.id } } as const;

  const first = await director.hold(GUARD.id);
  await director.order(release);
  expect(first.held).toBe(false);

  const second = await director.hold(GUARD.id);
  await other.order(release);
  await soon(() => second.held).toBe(false);
  expect((await whereIs(other, GUARD.id))?.held).toBe(false);

  const third = await director.hold(GUARD.id);
  await other.order({ case: "removeNpc", value: { npcId: GUARD.id } });
  await expect(third.say("Halt!")).rejects.toMatchObject({ reason: RefusalReason.NOT_FOUND });
  expect(third.held).toBe(false);

  const fourth = await director.hold(SMITH.id, 1);
  proxy.losing.toServer = true;
  await soon(async () => (await whereIs(other, SMITH.id))?.held).toBe(false);
  expect(fourth.held).toBe(false);
});

test("the ready line, the metrics and the status count only those who live", async ({ rig }) => {
  const server = await rig.serve("--state", join(rig.folder, "state"));
  const director = rig.director(server.gamePort);
  for (const npcId of [2, 3, 4]) await director.order({ case: "removeNpc", value: { npcId } });
  await director.spawn({ like: "idler" });
  await server.stop();
  await server.start();
  await soon(() => server.log).toContain(`ready: Yard has ${NPCS - 2} NPCs`);
  await soon(() => server.metric("townsfolk_npcs")).toBe(NPCS - 2);
  expect((await director.status()).npcs).toBe(NPCS - 2);

  await director.step();
  await director.order({ case: "removeNpc", value: { npcId: 5 } });
  await director.order({ case: "removeNpc", value: { npcId: 6 } });
  await soon(() => server.metric("townsfolk_npcs"), "while paused").toBe(NPCS - 4);
  expect((await director.status()).npcs).toBe(NPCS - 4);
});

test("a command whose answer was lost is repeated, and carried out once", async ({ rig }) => {
  const server = await rig.serve();
  const proxy = await rig.proxy(server);
  const [director, onlooker] = [rig.director(proxy.port), rig.director(server.gamePort)];
  const view = watch(onlooker, 1);
  await director.status();
  await soon(() => view.replica.npcCount).toBe(NPCS);

  proxy.losing.toClient = true;
  const spawning = director.spawn({ like: "idler", name: "Twin" });
  await soon(() => view.replica.npcCount).toBe(NPCS + 1);
  proxy.reset();
  const { npcId } = await spawning;
  expect(await director.findNpcs({ name: "Twin" })).toMatchObject([{ npcId }]);
  expect(view.replica.findNpc(npcId)?.enterReason).toBe(EnterReason.SPAWNED);
  expect(await director.findNpcs({ limit: 5 })).toHaveLength(5);
});

test("avatars and views come back after a reload and a restart", async ({ rig }) => {
  const server = await rig.serve();
  const director = rig.director(server.gamePort);
  const refusals: unknown[] = [];
  director.on("refusal", (error) => refusals.push(error));
  const view = watch(director, 1);
  let welcomes = 0;
  view.on("welcome", () => welcomes++);
  // More than fit in one message.
  for (let id = 2; id <= 1600; id++) director.placeAvatar(id, at(id === 1600 ? 3 : -5000, 3));
  const seesTheLast = () => [...view.replica.bodies()].some(({ id }) => id === 1600);
  await soon(seesTheLast).toBe(true);

  await director.reload();
  await soon(() => [welcomes, view.replica.npcCount]).toEqual([2, NPCS]);
  await server.stop();
  await server.start();
  await soon(() => [welcomes, seesTheLast()]).toEqual([3, true]);
  director.removeAvatar(1600);
  await soon(seesTheLast).toBe(false);
  expect(refusals).toEqual([]);
});

test("mistakes are named, and cost neither the connection nor other avatars", async ({ rig }) => {
  const { gamePort: port } = await rig.serve(...rig.keyOptions());
  const director = rig.director(port, { token: mintToken(KEYS, { role: "director" }) });
  for (const id of [0, 1.5, 2 ** 31])
    expect(() => director.placeAvatar(id, at(1, 1))).toThrow("id");
  for (const x of [NaN, Infinity, 1e39])
    expect(() => director.placeAvatar(1, at(x, 1))).toThrow("finite");
  expect(() => director.startView(1, () => undefined)).toThrow("place avatar 1 first");
  await expect(director.hold(999)).rejects.toMatchObject({ reason: RefusalReason.NOT_FOUND });
  await expect(director.hold(SMITH.id, 0)).rejects.toThrow("leaseS");
  await expect(director.talk(0, "a".repeat(70_000), 1)).rejects.toThrow("64000 bytes");
  director.placeAvatar(1, at(SMITH.x + 1, SMITH.z));
  await director.greet(SMITH.id, 1);

  const pretender = rig.director(port, { token: mintToken(KEYS, { role: "player" }) });
  const ended = new Promise((resolve) => pretender.on("disconnect", (...all) => resolve(all)));
  expect(await ended).toMatchObject([{ reason: CloseReason.NOT_ALLOWED }, false]);
  expect(() => mintToken("short", { role: "player" })).toThrow("32 to 512");
  expect(() => mintToken(KEYS.replace("keys 1", "keys 2"), { role: "player" })).toThrow("keys 1");
  for (const rangeM of [0.5, 251])
    expect(() => mintToken(KEYS, { role: "player", rangeM })).toThrow("rangeM");
  expect(() => mintToken(KEYS, { role: "player", validForS: 1e9 })).toThrow("ten years");
});

test("the example game server relays a view, borrows an NPC and gives it back", async ({ rig }) => {
  const { gamePort } = await rig.serve(...rig.keyOptions());
  const token = mintToken(KEYS, { role: "director" });
  const entryPoints = ["server", "player"].map((name) => `examples/game/${name}.ts`);
  buildSync({ entryPoints, bundle: true, platform: "node", format: "esm", outdir: rig.folder });
  const env = { ...process.env, TOWNSFOLK_TOKEN: token };
  const game = spawn("node", [join(rig.folder, "server.js"), String(gamePort), "0"], { env });
  rig.later(() => game.kill());
  const port = /:(\d+)/.exec(String(await once(game.stdout, "data")))?.[1] ?? "";

  const run = promisify(execFile);
  const { stdout } = await run("node", [join(rig.folder, "player.js"), port], { timeout: 60_000 });
  expect(stdout).toMatch(/\d+ NPCs are in view[^]*says: Well met, traveller 1\./);

  const onlooker = rig.director(gamePort, { token });
  const held = async () => (await onlooker.findNpcs()).filter((npc) => npc.held).length;
  await soon(held).toBe(0);
  const rude = connect(Number(port), "127.0.0.1")
    .on("error", () => undefined)
    .resume();
  rude.write(`${JSON.stringify({ walkTo: { x: SMITH.x + 1, z: SMITH.z }, talkTo: SMITH.id })}\n`);
  await soon(held).toBe(1);
  rude.write('{"walkTo": {"x": "far"}}\n');
  await soon(held).toBe(0);
  expect(game.exitCode).toBeNull();
});
