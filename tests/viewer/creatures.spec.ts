import { expect, test } from "@playwright/test";

import { Server } from "../../tools/bench/viewer/server.js";
import { MARKUP } from "./town.js";

const POND = `
clock: {start: "12:00"}
map: {size: [40, 30]}
habitats: [{name: "${MARKUP}", at: [20, 15], radius: 8, food: {capacity: 40, regrowth: 99d}}]
species: [{name: koi, lives_in: water, count: 12, cap: 12, lifespan: 30d, length: 0.5}]
`;

test("shows a pond, plots its fish against its food, and gives a fish's drives", async ({
  page,
}) => {
  const server = new Server(["--threads", "1"]);
  try {
    server.save("world.yaml", POND);
    await server.start();
    await page.goto(server.url);
    const panel = page.getByRole("region", { name: "Creatures" });
    await expect(panel.getByLabel("Habitat")).toHaveText(MARKUP);
    await expect(panel.getByRole("listitem")).toHaveText([/koi\s*12/, /food\s*(40\.0|39\.\d) kg/]);

    const wetness = await page.locator("#map").evaluate((canvas: HTMLCanvasElement) =>
      [20, 2].map((x) => {
        const [atX, atY] = [viewer.camera.screenX(x), viewer.camera.screenY(15)];
        return canvas.getContext("2d")?.getImageData(atX, atY, 1, 1).data[3];
      }),
    );
    expect(wetness).toEqual([255, 0]);

    await panel.getByRole("button", { name: "Cut" }).click();
    await expect(panel.getByRole("listitem").last()).toHaveText(/food\s*0\.0 kg/);
    const food = panel.getByLabel("Food, in kilograms").locator("polyline").first();
    // It has fallen from the top of the chart to its foot.
    await expect(food).toHaveAttribute("points", /^32\.0,5\.\d .*,47\.0$/);

    await page.getByLabel("Pause").click();
    await expect(page.getByLabel("Pause")).toHaveAttribute("aria-pressed", "true");
    const fish = await page.evaluate(() => viewer.map.crowd.marks.map(({ x, y }) => ({ x, y })));
    expect(fish).toHaveLength(12);
    await expect(async () => {
      const mark = await page.evaluate(
        () => viewer.map.crowd.marks.map(({ x, y }) => ({ x, y }))[0],
      );
      await page.mouse.click(mark?.x ?? 0, mark?.y ?? 0);
      await expect(page.getByRole("region", { name: "Drives" })).toBeVisible({ timeout: 1000 });
    }).toPass();
    await expect(page.getByRole("meter")).toHaveCount(6);
    await expect(page.getByRole("region", { name: "Schedule" })).toHaveCount(0);
  } finally {
    await server.remove();
  }
});
