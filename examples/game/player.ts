// game-player [PORT]: joins the game server, talks to the first NPC that it sees, and leaves.
import { connect } from "node:net";

import { NpcEventKind, RelayedView } from "townsfolk-client";

import { listen, send } from "./messages.js";

const socket = connect({ host: "127.0.0.1", port: Number(process.argv[2] ?? 7500), noDelay: true });
const view = new RelayedView();
let talking = false;

listen(socket, (message) => {
  if (message.view) view.receive(Buffer.from(message.view, "base64"));
  if (message.notice) {
    console.log(message.notice);
    talking = false;
  }
});

// The game's loop, which would draw every body.
const loop = setInterval(() => {
  const npc = [...view.replica.bodies()].find(({ kind }) => kind === "npc");
  if (!npc || talking) return;
  const { x, z } = npc.track.position(view.renderTick());
  console.log(`${view.replica.npcCount} NPCs are in view. Going to the ${npc.role}.`);
  send(socket, { walkTo: { x: x + 1, z }, talkTo: npc.id });
  talking = true;
}, 100);

view.on("npcEvent", ({ kind, npc, text }) => {
  if (kind !== NpcEventKind.LINE || !text.startsWith("Well met")) return;
  console.log(`The ${npc.role} says: ${text}`);
  send(socket, { goodbye: true });
  socket.end();
});

socket.on("error", ({ message }) => {
  console.error(`no game server: ${message}`);
  process.exitCode = 1;
});
socket.on("close", () => clearInterval(loop));
