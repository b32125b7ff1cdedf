import { expect, test } from "@playwright/test";

import { Server } from "../../tools/bench/viewer/server.js";

// Ada sits at the table, and Marta serves her for longer than the test lasts.
const WORLD = `
format: 1
clock: {start: "10:00", day_length: 24h}
map: {size: [40, 30]}
templates: {keep_bar: [go: post, rest]}
scenes:
  serve: [{keeper: [play: pour, wait: 100s], customer: {say: thanks}}]
places:
  - {name: inn, at: [20, 12], facing: 90, service: {by: keep_bar, scene: serve, at: seats}}
  - {name: table, at: [20, 16], inside: inn, seats: [{at: [-0.9, 0], facing: 0}]}
people:
  - {role: guest, name: Ada, schedule: [{at: "00:00", go: table, do: sit}]}
  - {role: barkeep, name: Marta, schedule: [{at: "00:00", go: inn, do: keep_bar}]}
`;

test("says where an NPC sits and with whom it plays a scene, and joins the two", async ({
  page,
}) => {
  const server = new Server(["--threads", "1"]);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  try {
    server.save("world.yaml", WORLD);
    await server.start();
    await page.goto(`${server.url}?npc=Ada&width=20`);
    const company = page.getByLabel("Seat and company");
    await expect(company).toContainText("Sits at table, on seat 0");
    await expect(company).toContainText("Plays a scene with Marta");
    await expect(company).toContainText("Looks at Marta");
    await expect(page.getByLabel("Properties")).toHaveCount(0);

    const countLinePixels = () =>
      page.locator("#map").evaluate((canvas: HTMLCanvasElement) => {
        const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
        const pixels = new Uint32Array(image?.data.buffer ?? new ArrayBuffer(0));
        // The line's colour, with its bytes in the order alpha, blue, green, red.
        return pixels.filter((pixel) => pixel === 0xff8a21e0).length;
      });
    await expect.poll(countLinePixels).toBeGreaterThan(0);
    expect(faults).toEqual([]);
  } finally {
    await server.remove();
  }
});
