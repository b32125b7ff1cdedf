import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { test as base, expect } from "@playwright/test";

import { Server } from "../../tools/bench/viewer/server.js";

const WORLD = `
clock: {start: "12:00"}
map: {size: [140, 30]}
places: [{name: bench, at: [120, 15]}]
people: [{role: elder, name: Bo, home: bench, schedule: [{at: "09:00", go: bench, do: idle}]}]
habitats: [{name: pond, at: [20, 15], radius: 8, food: {capacity: 40, regrowth: 99d}}]
species: [{name: koi, lives_in: water, count: 12, cap: 12, lifespan: 30d, length: 0.5}]
`;

const test = base.extend<{ natsUrl: string }>({
  natsUrl: async ({}, use) => {
    const store = mkdtempSync(join(tmpdir(), "townsfolk-nats-"));
    const nats = spawn("nats-server", ["-js", "-a", "127.0.0.1", "-p", "-1", "-sd", store], {
      env: { PATH: `${process.env.PATH}:/usr/sbin` },
    });
    let log = "";
    nats.stderr.setEncoding("utf8").on("data", (text: string) => (log += text));
    await expect.poll(() => log).toContain("Server is ready");
    await use(`nats://${/client connections on (\S+)/.exec(log)?.[1]}`);
    nats.kill("SIGKILL");
    await once(nats, "close");
    rmSync(store, { recursive: true });
  },
});

test("the viewer shows both districts, and outlasts one that is silent", async ({
  page,
  natsUrl,
}) => {
  const options = ["--nats", natsUrl, "--districts", "2x1", "--hold", "1", "--threads", "1"];
  const [west, east] = [new Server(options), new Server(options)];
  try {
    for (const [district, server] of [west, east].entries()) {
      server.save("world.yaml", WORLD);
      await server.start();
      await expect.poll(() => server.log).toContain(`holding district ${district}`);
    }
    await west.stop();
    await page.goto(east.url);
    const drawnCount = () => page.evaluate(() => viewer.map.crowd.marks.length);
    await expect.poll(drawnCount).toBe(1);
    // By then the page's own first census has been refused too.
    const refusal = await page.evaluate(() => viewer.town.client.census().catch(String));
    expect(refusal).toContain("is silent");

    await west.start();
    const panel = page.getByRole("region", { name: "Creatures" });
    await expect(panel.getByRole("listitem").first()).toHaveText(/koi\s*12/);
    await expect.poll(drawnCount).toBe(13);
  } finally {
    await Promise.all([west.remove(), east.remove()]);
  }
});
