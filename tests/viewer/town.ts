import { test as base, expect } from "@playwright/test";

import { Server } from "../../tools/bench/viewer/server.js";

export const MARKUP = "<img src=x onerror=alert(1)>";
export const STAGE = { x: 40, z: 30, slots: 8, radiusM: 4 };

export const WORLD = `
format: 1
name: "广场 ${MARKUP}"
clock: {start: "10:00", day_length: 8h}
map: {size: [80, 60]}
templates: {sweep: sweep.yaml}
places:
  - {name: plaza, at: [40, 30], radius: 14}
  - {name: bench, at: [12, 40]}
  - {name: well, at: [70, 50]}
  - {name: beat, route: [[5, 5], [75, 5]]}
  - name: stage
    at: [${STAGE.x}, ${STAGE.z}]
    slots: {ring: ${STAGE.slots}, radius: ${STAGE.radiusM}}
    event: {when: dance, reach: 20, invite: watch, willingness: 1}
people:
  - role: dancer
    name: Mei
    home: plaza
    schedule: [{at: "09:00", go: plaza, do: idle}, {at: "14:00", go: stage, do: dance}]
  - role: elder
    name: "${MARKUP}"
    home: bench
    schedule: [{at: "09:00", go: bench, do: sweep}, {at: "20:00", go: home, do: sleep}]
  - {role: guard, name: Bo, home: well, schedule: [{at: "09:00", go: beat, do: patrol}]}
  - {role: idler, count: 30, home: plaza, schedule: [{at: "09:00", go: plaza, do: stroll}]}
`;
export const NPCS = 33;
export const IDS = { dancer: 0, elder: 1, guard: 2 };

export const sweepTree = (animation: string): string =>
  `format: 1\ntree:\n  - play: ${animation}\n  - rest\n`;

/** Each test has a server of its own, which must stop cleanly. */
export const test = base.extend<{ server: Server }>({
  server: async ({}, use) => {
    const server = new Server([
      "--watch",
      "--threads",
      "1",
      "--allow-origin",
      "https://game.example",
    ]);
    try {
      server.save("world.yaml", WORLD);
      server.save("sweep.yaml", sweepTree("broom"));
      await server.start();
      await use(server);
      expect(await server.stop(), server.log).toBe(0);
    } finally {
      await server.remove();
    }
  },
});
