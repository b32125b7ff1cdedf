import { expect, test, type Page } from "@playwright/test";

import { Server } from "../../tools/bench/viewer/server.js";

const ADA = { x: 40, z: 30 };
// Ada faces +x and stands her ground, and a bang goes off before her two seconds after the start.
const WORLD = `
format: 1
clock: {start: "10:00", day_length: 24h}
map: {size: [80, 60]}
templates: {stand: [face: 0, rest]}
places:
  - {name: post, at: [${ADA.x}, ${ADA.z}]}
  - {name: keg, at: [${ADA.x + 1}, ${ADA.z}]}
  - {name: far, at: [5, 5]}
people:
  - role: watcher
    name: Ada
    schedule: [{at: "00:00", go: post, do: stand, interruptible: false}]
  - {role: statue, name: Cyr, schedule: [{at: "00:00", go: far, do: stand}]}
minds:
  roles: {watcher: {personality: {neuroticism: 0.9}, spread: 0}}
  emotions: {fear: {half_life: 1h, react: null}}
  stimuli: {bang: {happens: {at: "10:00:02", place: keg}}}
`;

async function find(page: Page, npc: string): Promise<void> {
  await page.getByLabel("Find an NPC").fill(npc);
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Inspector").getByRole("heading", { name: npc })).toBeVisible();
}

/** The tint of the map's upper canvas, so many metres from Ada. */
const tintAt = (page: Page, aheadM: number, rightM: number) =>
  page.locator("#map").evaluate(
    (canvas: HTMLCanvasElement, at) => {
      const [x, y] = [viewer.camera.screenX(at.x), viewer.camera.screenY(at.z)];
      const [red = 0, , blue = 0, alpha] =
        canvas.getContext("2d")?.getImageData(x, y, 1, 1).data ?? [];
      if (alpha === 0) return "none";
      return red > blue ? "sight" : "hearing";
    },
    { x: ADA.x + aheadM, z: ADA.z + rightM },
  );

test("shows an NPC's senses, personality, motives, emotions and memories", async ({ page }) => {
  const server = new Server(["--threads", "1"]);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  try {
    server.save("world.yaml", WORLD);
    await server.start();
    await page.goto(`${server.url}?x=${ADA.x}&z=${ADA.z}&width=90`);
    await expect(page.getByLabel("Statistics")).toContainText("2 NPCs");
    await find(page, "Ada");

    await expect(page.getByLabel("Personality")).toContainText("neuroticism0.90");
    await expect(page.getByLabel("Motives").getByRole("meter")).toHaveCount(5);
    await expect(page.getByLabel("Emotions")).toContainText(/Looks terrified.*fear(1\.00|0\.9)/);
    const memories = page.getByLabel("Memories");
    await expect(memories).toContainText(/bang at 41, 30, shunned.*scene · gone in 5 days/);
    await expect(memories).toContainText("1 of 32 cells in use");
    const curves = memories.getByRole("img", { name: "Forgetting curves" });
    await expect(curves.locator("circle")).toHaveCount(1);

    await expect.poll(() => tintAt(page, 18, 0)).toBe("sight");
    expect(await tintAt(page, 22, 0)).toBe("none");
    expect(await tintAt(page, -7, 0)).toBe("hearing");
    expect(await tintAt(page, -9, 0)).toBe("none");
    expect(await tintAt(page, 0, 11)).toBe("hearing");

    await find(page, "Cyr");
    await expect(page.getByLabel("Personality")).toHaveCount(0);
    await expect(memories).toHaveCount(0);
    expect(faults).toEqual([]);
  } finally {
    await server.remove();
  }
});
