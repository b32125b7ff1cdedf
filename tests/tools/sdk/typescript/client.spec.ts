// The library in Node, against the real program.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";

import { expect } from "@playwright/test";
import { Client, CloseReason, RefusalReason, type Closing } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

import { PROGRAM } from "../../../../tools/bench/viewer/server.js";
import { IDS, NPCS, sweepTree, test as base, WORLD } from "../../../viewer/town.js";

const test = base.extend<{ client: Client }>({
  client: async ({ server }, use) => {
    const client = new Client(tcp("127.0.0.1", server.gamePort), { spectator: true });
    client.move({ position: { x: 40, y: 0, z: 30 }, viewRangeM: 50 });
    await expect.poll(() => client.replica.npcCount).toBe(NPCS);
    await use(client);
    client.close();
  },
});

test("after a restart it has left everything, and enters it all again", async ({
  client,
  server,
}) => {
  const seen = { left: 0, entered: 0, closings: [] as Closing[] };
  const epoch = client.welcome?.epoch;
  client.on("leave", () => seen.left++);
  client.on("enter", () => seen.entered++);
  client.on("disconnect", (closing) => seen.closings.push(closing));
  await server.stop();
  await expect.poll(() => seen.left).toBe(NPCS);
  expect(seen.closings[0]?.reason).toBe(CloseReason.SERVER_STOPPING);
  await expect(client.status()).rejects.toMatchObject({ reason: RefusalReason.UNSPECIFIED });
  await server.start();
  await expect.poll(() => seen.entered).toBe(NPCS);
  expect(client.welcome?.epoch).not.toBe(epoch);
});

test("it does not retry after a mistake of its own", async ({ client }) => {
  const ended = new Promise((resolve) =>
    client.on("disconnect", ({ reason }, willRetry) => resolve([reason, willRetry])),
  );
  client.move({ position: { x: NaN, y: 0, z: 0 }, viewRangeM: 50 });
  expect(await ended).toEqual([CloseReason.BAD_VALUE, false]);
  await expect(client.status()).rejects.toThrow("closed");
});

test("bad requests are refused and change nothing, and a flood of good ones is paced", async ({
  client,
}) => {
  const bad = [
    () => client.setPace({ paused: true, speed: 61 }),
    () => client.setPace({ speed: 0 }),
    () => client.setPace({ speed: -1 }),
    () => client.step(0),
    () => client.setClock("25:00"),
    () => client.setClock("noon", 0),
  ];
  for (const ask of bad)
    await expect(ask()).rejects.toMatchObject({ reason: RefusalReason.BAD_VALUE });
  await expect(client.explain(NPCS)).rejects.toMatchObject({ reason: RefusalReason.NOT_FOUND });
  expect(await client.status()).toMatchObject({ paused: false, speed: 1, watching: true });
  const everyone = Array.from({ length: NPCS }, (_, id) => id);
  const answers = await Promise.all(everyone.map((id) => client.explain(id)));
  expect(answers.map(({ npcId }) => npcId)).toEqual(everyone);
});

test("an order for a module that the server lacks is refused in words", async ({ client }) => {
  const order = client.moduleOrder("no_such_order", Uint8Array.of(8, 1));
  await expect(order).rejects.toMatchObject({ reason: RefusalReason.UNKNOWN_KIND });
  await expect(order).rejects.toThrow("no module of this server has an order with that name");
});

test("its calendar keeps the town's pace", async ({ client }) => {
  const gameSecondsASecond = () => client.gameTime(1020).second - client.gameTime(1000).second;
  await client.setPace({ speed: 10 });
  await expect.poll(gameSecondsASecond).toBeCloseTo(30);
  await client.setPace({ paused: true });
  await client.setClock("sunset-30min", 3);
  await expect.poll(() => client.gameTime().day).toBe(3);
  expect(client.gameTime().second).toBeCloseTo((client.welcome?.sunsetS ?? NaN) - 1800, 0);
  expect(gameSecondsASecond()).toBe(0);
});

test("a reload keeps ids and positions, and takes up new rows and trees", async ({
  client,
  server,
}) => {
  await client.setPace({ paused: true });
  const before = await client.explain("Bo");
  const newcomer = '  - {role: cat, home: well, schedule: [{at: "09:00", go: well, do: idle}]}\n';
  server.save(
    "world.yaml",
    WORLD.replace("people:\n", `people:\n${newcomer}`).replace(
      "go: beat, do: patrol",
      "go: well, do: idle",
    ),
  );
  await expect.poll(() => client.replica.findNpc(NPCS)?.role).toBe("cat");
  expect(client.replica.npcCount).toBe(NPCS + 1);
  const after = await client.explain("Bo");
  expect(after.npcId).toBe(IDS.guard);
  expect(after.position?.x).toBeCloseTo(before.position?.x ?? NaN, 0);
  expect(after.today.find((row) => row.current)).toMatchObject({ go: "well", activity: "idle" });

  await client.setPace({ paused: false });
  server.save("sweep.yaml", sweepTree("mop"));
  await expect.poll(() => client.replica.findNpc(IDS.elder)?.animation).toBe("mop");
  expect((await client.status()).reloads).toBe(2);
});

test("a reload that lacks a file goes through once the file is made", async ({
  client,
  server,
}) => {
  server.save("world.yaml", WORLD.replace("sweep.yaml", "scrub.yaml"));
  await expect
    .poll(async () => (await client.status()).reloadErrors.join())
    .toContain("scrub.yaml");
  server.save("scrub.yaml", sweepTree("brush"));
  await expect.poll(() => client.replica.findNpc(IDS.elder)?.animation).toBe("brush");
});

base("the explain command prints what the viewer shows", ({ server }) => {
  const explain = (port: number, ...rest: string[]) =>
    spawnSync(PROGRAM, ["explain", "--connect", `127.0.0.1:${port}`, ...rest], {
      encoding: "utf8",
    });
  expect(explain(server.gamePort, "Mei").stdout).toMatch(
    /^Mei, dancer, id 0[^]*> 09:00:00 to 14:00:00 {2}idle at plaza/,
  );
  expect(JSON.parse(explain(server.gamePort, "2", "--json").stdout)).toMatchObject({
    npc: 2,
    name: "Bo",
    day: 1,
  });
  const unknown = explain(server.gamePort, "Nobody");
  expect([unknown.status, unknown.stderr]).toEqual([
    1,
    expect.stringContaining("no NPC has the name"),
  ]);
  const wrongPort = explain(server.httpPort, "Mei");
  expect([wrongPort.status, wrongPort.stderr]).toEqual([
    1,
    expect.stringContaining("the game port"),
  ]);
});

base("a WebSocket is refused to foreign pages", async ({ server }) => {
  const status = (extra: Record<string, string>) =>
    new Promise((resolve, reject) => {
      const key = {
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": Buffer.alloc(16).toString("base64"),
      };
      get(server.url, {
        headers: { Connection: "Upgrade", Upgrade: "websocket", ...key, ...extra },
      })
        .on("error", reject)
        .on("response", (response) => resolve(response.resume().statusCode))
        .on("upgrade", (response, socket) => {
          socket.destroy();
          resolve(response.statusCode);
        });
    });
  expect(await status({})).toBe(101);
  expect(await status({ Origin: "https://game.example" })).toBe(101);
  expect(await status({ Origin: "https://other.example" })).toBe(403);
  expect(await status({ Origin: "http://other.example", Host: "other.example" })).toBe(403);
  expect(await status({ "Sec-WebSocket-Version": "7" })).toBe(426);
});

base("the packed library runs the example", ({ server }, { outputDir }) => {
  const run = (program: string, ...words: string[]) =>
    execFileSync(program, words, { cwd: outputDir, encoding: "utf8" });
  const installed = `${outputDir}/node_modules/townsfolk-client`;
  mkdirSync(installed, { recursive: true });
  writeFileSync(`${outputDir}/package.json`, '{"type": "module"}');
  const source = (path: string) =>
    new URL(`../../../../tools/sdk/typescript/${path}`, import.meta.url).pathname;
  const packed = run("npm", "pack", "--silent", "--offline", source(""));
  run("tar", "xzf", packed.trim(), "--strip-components=1", "-C", installed);
  run("cp", source("example.js"), ".");
  expect(run("node", "example.js", String(server.gamePort))).toMatch(
    /Mei the dancer is at \d+\.\d, \d+\.\d/,
  );
  rmSync(outputDir, { recursive: true });
});
