// node example.js [GAME_PORT]: says where everyone with a name is, in a town on this machine.
import { Client } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

const town = new Client(tcp("127.0.0.1", Number(process.argv[2] ?? 7400)), {
  token: process.env.TOWNSFOLK_TOKEN,
  reconnect: false,
});

let done = false;

town.on("welcome", ({ low, high }) => {
  const middle = { x: (low.x + high.x) / 2, y: low.y, z: (low.z + high.z) / 2 };
  town.move({ position: middle, viewRangeM: 100 });
});

town.on("frame", ({ waiting }) => {
  if (waiting > 0) return;
  for (const { name, role, track } of town.replica.bodies()) {
    const { x, z } = track.position(town.renderTick());
    if (name) console.log(`${name} the ${role} is at ${x.toFixed(1)}, ${z.toFixed(1)}`);
  }
  done = true;
  town.close();
});

town.on("disconnect", ({ detail }) => done || console.error(detail));
