import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { Client, Director, RequestError, webSocket, type Dial } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

import type { Server } from "../../tools/bench/viewer/server.js";

export const tally = { tcp: 0, webSocket: 0, rude: 0, npcsHeld: 0, reloads: 0, scrapes: 0 };

const between = (low: number, high: number): number => low + Math.random() * (high - low);
const somewhere = () => ({
  position: { x: between(20, 70), y: 0, z: between(20, 45) },
  viewRangeM: between(5, 20),
});

function ignoreRefusal(error: unknown): void {
  if (!(error instanceof RequestError)) throw error;
}

/** A player stays for a few seconds. It counts only if it was sent a frame. */
export async function play(server: Server, way: "tcp" | "webSocket"): Promise<void> {
  const dial: Dial =
    way === "tcp"
      ? tcp("127.0.0.1", server.gamePort)
      : webSocket(`ws://127.0.0.1:${server.httpPort}`);
  const client = new Client(dial, { reconnect: false, resumeKey: BigInt(Date.now()) });
  let frames = 0;
  client.on("frame", () => frames++);
  for (let seconds = between(1, 6); seconds > 0; seconds--) {
    client.move(somewhere());
    await sleep(1000);
    const [near] = client.replica.bodies();
    if (near && client.welcome) await client.greet(near.id).catch(ignoreRefusal);
  }
  client.close();
  if (frames > 0) tally[way]++;
}

/** It says nothing, or nonsense, or half a request, and then hangs up or resets the connection. */
export async function beRude(server: Server): Promise<void> {
  const socket = connect(Math.random() < 0.5 ? server.gamePort : server.httpPort, "127.0.0.1");
  socket.on("error", () => undefined).resume();
  socket.write(["", "\x03\x7f\x7f\x7f", "GET /metrics HTTP/1.1\r\nHo"][tally.rude++ % 3] ?? "");
  await sleep(between(500, 7000));
  if (Math.random() < 0.5 && !socket.destroyed) socket.resetAndDestroy();
  socket.destroy();
}

/** A game server relays a view, spawns, borrows and removes NPCs, and leaves without tidying up. */
export async function direct(server: Server, reloading: boolean): Promise<void> {
  const director = new Director(tcp("127.0.0.1", server.gamePort));
  const avatarId = Math.ceil(between(0, 1e6));
  director.placeAvatar(avatarId, somewhere());
  director.startView(avatarId, () => undefined);
  for (let round = 0; round < 4; round++) {
    director.placeAvatar(avatarId, somewhere());
    const { npcId } = await director.spawn({ like: "passer-by" });
    const hold = await director.hold(npcId, 30);
    await hold.move({ to: somewhere().position }).catch(ignoreRefusal);
    await director.explain(npcId);
    await sleep(1000);
    await director.order({ case: "removeNpc", value: { npcId } });
    tally.npcsHeld++;
  }
  if (reloading) {
    await director.reload();
    tally.reloads++;
  }
  director.close();
}

export async function scrape(server: Server): Promise<void> {
  const page = await fetch(`${server.url}metrics`, { headers: { connection: "close" } });
  if ((await page.text()).includes("townsfolk_npcs")) tally.scrapes++;
  await sleep(2000);
}
