// Each library as a player's client, against the real program.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

import { expect } from "@playwright/test";
import { Client, CloseReason, RefusalReason } from "townsfolk-client";
import { mintToken, tcp } from "townsfolk-client/node";

import { PROGRAM } from "../../../tools/bench/viewer/server.js";
import { LIBRARIES, SDK_FOLDER, STATE, type Probe } from "./probes.js";
import {
  BENCH,
  eachReports,
  eachSeesEveryone,
  GUARD,
  KEYS,
  SMITH,
  soon,
  STAGE,
  test,
  WELL,
} from "./town.js";

const run = promisify(execFile);

test("with a token and TLS, each greets, talks, gives and performs in its own axes", async ({
  rig,
}) => {
  const { options, text: certificate } = rig.certificate("ours", "DNS:localhost,IP:127.0.0.1");
  const { gamePort: port } = await rig.serve(
    ...rig.keyOptions(),
    ...options,
    "--player-speed",
    "200",
  );
  // The range is less than the probes ask for, which must not cost them their connections.
  const token = (index: number) =>
    mintToken(KEYS, { role: "player", avatar: 7 + index, rangeM: 60 });
  const probes = rig.probes((index) => ({
    port,
    host: "localhost",
    certificate,
    token: token(index),
  }));
  for (const probe of probes) probe.moveTo(SMITH.x + 2, SMITH.z);
  await eachSeesEveryone(probes);

  for (const [index, probe] of probes.entries()) {
    expect(probe.reports).toContain(`welcome ${7 + index}`);
    expect(probe.latest?.npcs.get(SMITH.id)?.x).toBeCloseTo(SMITH.x, 0);
    expect(probe.latest?.npcs.get(SMITH.id)?.z).toBeCloseTo(SMITH.z, 0);
    for (const deed of ["greet 0", "talk 0 你好", "give 0 apple"]) {
      await soon(() => probe.ask(deed), `${probe.library.name} ${deed}`).toBe(0);
    }
    expect(await probe.ask(`greet ${GUARD.id}`)).toBe(RefusalReason.NOT_NOW);
    // A player is not told whether an NPC that it cannot see exists.
    expect(await probe.ask("greet 999")).toBe(RefusalReason.NOT_NOW);
    probe.moveTo(STAGE.x, STAGE.z);
    await soon(() => probe.ask("perform 1")).toBe(0);
    await eachReports(probes, new RegExp(`show stage ${7 + index}`));
    expect(await probe.ask("perform 0")).toBe(0);
    probe.moveTo(2, 2);
  }
});

test("each takes a seat, joins a queue and leaves, and is told its spot in its own axes", async ({
  rig,
}) => {
  const { gamePort: port } = await rig.serve("--player-speed", "200");
  const probes = rig.probes({ port });
  for (const probe of probes) probe.moveTo(BENCH.x + 1, BENCH.z);
  await eachSeesEveryone(probes);

  // An order is repeated if it is refused, as it may be for the player's rate limit.
  const does = (probe: Probe, order: string) =>
    soon(() => probe.ask(order), `${probe.library.name} ${order}`).toBe(0);
  for (const probe of probes) {
    expect(await probe.ask("sit nowhere")).toBe(RefusalReason.NOT_FOUND);
    await does(probe, "sit bench");
    expect(probe.placeUse.seat).toBe(1);
    await does(probe, "sit bench 0");
    expect(probe.placeUse).toMatchObject({
      seat: 0,
      x: expect.closeTo(BENCH.x - 0.5),
      z: expect.closeTo(BENCH.z),
      headingRad: expect.closeTo(Math.PI / 2),
    });
    await does(probe, "quit bench");
  }

  // The first gets the well, and the others stand in line for it.
  for (const [index, probe] of probes.entries()) {
    probe.moveTo(WELL.x + 1, WELL.z);
    await does(probe, "queue well");
    await soon(async () => {
      await probe.ask("queue well");
      return probe.placeUse;
    }).toMatchObject({ seat: -1, ahead: Math.max(index - 1, 0), hasTurn: Number(index === 0) });
  }
});

test("none gets in by a certificate that it does not trust", async ({ rig }) => {
  const ours = rig.certificate("ours", "DNS:town.example");
  const { gamePort: port } = await rig.serve(...ours.options);
  const other = rig.certificate("other", "IP:127.0.0.1").text;
  // A pinned certificate needs no name, so the last case is not for C#.
  const checkingNames = LIBRARIES.filter(({ name }) => name !== "C#");
  const probes = [
    ...rig.probes({ port, tls: true }),
    ...rig.probes({ port, certificate: other }),
    ...rig.probes({ port, certificate: ours.text }, checkingNames),
  ];
  await eachReports(probes, /disconnected 0 .*certificate/i);
  for (const { reports } of probes) expect(reports.join()).not.toContain("welcome");
});

test("a refused token ends the tries until there is another, and a renewal outlasts the first", async ({
  rig,
}) => {
  const { gamePort: port } = await rig.serve(...rig.keyOptions());
  const token = (validForS: number) => mintToken(KEYS, { role: "player", validForS });
  const probes = rig.probes({ port, token: mintToken("x".repeat(32), { role: "player" }) });
  await eachReports(probes, new RegExp(`disconnected ${CloseReason.BAD_TOKEN} `));
  for (const probe of probes) await soon(() => probe.latest?.state).toBe(STATE.closed);

  // TypeScript asks a function for its tokens, and the others are handed theirs.
  const renewing = new Client(tcp("127.0.0.1", port), { token: () => Promise.resolve(token(3)) });
  rig.later(() => renewing.close());
  const closings: unknown[] = [];
  renewing.on("disconnect", (closing) => closings.push(closing));
  const handed = probes.filter(({ library }) => library.name !== "TypeScript");
  for (const { driver } of handed) driver.obey(`token ${token(3)}`);
  await eachReports(handed, /welcome/);
  for (const probe of handed) expect(await probe.ask(`token ${token(60)}`)).toBe(0);

  const unrenewed = rig.probes({ port, token: token(4) });
  await eachReports(unrenewed, new RegExp(`disconnected ${CloseReason.TOKEN_EXPIRED} `));
  expect(closings).toEqual([]);
  for (const { reports } of probes) {
    expect(reports.filter((line) => line.startsWith("disconnected"))).toHaveLength(1);
  }
});

test("each comes back after the server has restarted", async ({ rig }) => {
  const server = await rig.serve();
  const probes = rig.probes({ port: server.gamePort });
  for (const probe of probes) probe.moveTo(5, 20);
  await eachSeesEveryone(probes);
  await server.stop();
  await eachReports(probes, new RegExp(`disconnected ${CloseReason.SERVER_STOPPING} `));
  await server.start();
  await eachReports(probes, /welcome[^]*disconnected[^]*welcome/);
  await eachSeesEveryone(probes);
});

test("the bot gets in with a token and TLS, and its replicas are right", async ({ rig }) => {
  const { options } = rig.certificate("ours", "IP:127.0.0.1");
  const { gamePort } = await rig.serve(...rig.keyOptions(), ...options);
  const env = { ...process.env, TOWNSFOLK_TOKEN: mintToken(KEYS, { role: "director" }) };
  const words = `bot --connect 127.0.0.1:${gamePort} --clients 3 --for 2s --verify --json`.split(
    " ",
  );
  const { stdout } = await run(PROGRAM, [...words, "--tls-ca", join(rig.folder, "ours.pem")], {
    env,
  });
  expect(JSON.parse(stdout)).toMatchObject({ joined: 3, dropped: 0, mismatches: 0 });
  await expect(run(PROGRAM, [...words, "--tls"], { env })).rejects.toThrow("certificate");
});

test("the C and C# examples greet somebody", async ({ rig }) => {
  const port = String((await rig.serve(...rig.keyOptions())).gamePort);
  const env = { ...process.env, TOWNSFOLK_TOKEN: mintToken(KEYS, { role: "player" }) };
  const [inC, inCSharp] = await Promise.all([
    run(join(SDK_FOLDER, "example"), [port], { env, timeout: 60_000 }),
    run("mono", [join(SDK_FOLDER, "Example.exe"), port], { env, timeout: 60_000 }),
  ]);
  expect(inC.stdout).toMatch(/^Greeted the \w+ at \d{3,4}, \d{3,4}\n$/);
  expect(inCSharp.stdout).toMatch(/^Greeted the \w+ at -\d+\.\d, \d+\.\d\n$/);
});
