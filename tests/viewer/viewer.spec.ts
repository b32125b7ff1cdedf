import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import { expect, type Page } from "@playwright/test";

import { IDS, MARKUP, NPCS, STAGE, test as base, WORLD } from "./town.js";

/** The page is open on the whole town, and must throw nothing and fetch nothing from elsewhere. */
const test = base.extend({
  page: async ({ page, server }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "request",
      (request) => request.url().startsWith(server.url) || faults.push(request.url()),
    );
    await page.goto(server.url);
    await expect.poll(() => drawnCount(page)).toBe(NPCS);
    await use(page);
    expect(faults).toEqual([]);
  },
});

const drawnCount = (page: Page) => page.evaluate(() => viewer.map.crowd.marks.length);

/** Where an NPC was last drawn, on the screen. */
const drawnAt = (page: Page, id: number) =>
  page.evaluate((wanted) => {
    const mark = viewer.map.crowd.marks.find(({ body }) => body.id === wanted);
    return { x: mark?.x ?? NaN, y: (mark?.y ?? NaN) - viewer.map.crowd.heightPx / 2 };
  }, id);

const pixel = (page: Page, canvas: string, { x, y }: { x: number; y: number }) =>
  page
    .locator(canvas)
    .evaluate(
      (element: HTMLCanvasElement, at) => [
        ...(element.getContext("2d")?.getImageData(at.x, at.y, 1, 1).data ?? []),
      ],
      { x, y },
    );

async function expectGuardToWalk(page: Page): Promise<void> {
  await expect.poll(() => drawnCount(page)).toBeGreaterThanOrEqual(NPCS);
  const start = await drawnAt(page, IDS.guard);
  await expect
    .poll(async () => Math.abs((await drawnAt(page, IDS.guard)).x - start.x))
    .toBeGreaterThan(10);
}

async function setTime(page: Page, time: string): Promise<void> {
  await page.getByLabel("Time of day").fill(time);
  await page.keyboard.press("Enter");
}

async function find(page: Page, npc: string): Promise<void> {
  await page.getByLabel("Find an NPC").fill(npc);
  await page.keyboard.press("Enter");
}

test("draws NPCs that move, and counts them", async ({ page }) => {
  await expectGuardToWalk(page);
  const elder = await drawnAt(page, IDS.elder);
  expect((await pixel(page, "#map", elder))[3]).toBe(255);
  await expect(page.getByLabel("Statistics")).toContainText(`${NPCS} NPCs`);
  await expect(page.getByLabel("Statistics")).toContainText(/decide \d.*1 client[\d.]+ kB\/s/);
  await expect(page.getByLabel("Legend")).toContainText("idler30");
  await page.getByRole("button", { name: "Activities" }).click();
  await expect(page.getByLabel("Legend")).toContainText("sweep1");
});

test("a click shows an NPC's schedule and tree, with its name as text", async ({ page }) => {
  const { x, y } = await drawnAt(page, IDS.elder);
  await page.mouse.click(x, y);
  await expect(page.locator("#npc-name")).toHaveText(MARKUP);
  const schedule = page.getByLabel("Schedule");
  await expect(schedule.locator("[aria-current]")).toHaveText("09:00sweep at bench");
  await expect(schedule).toContainText("20:00sleep at home");
  await expect(page.getByLabel("Tree")).toContainText("rest");
  await expect(page.locator("h1")).toHaveText(`广场 ${MARKUP}`);
  await expect(page.locator("img")).toHaveCount(0);
});

test("the inspector lists the properties in the NPC's replica, as text", async ({ page }) => {
  await find(page, "bo");
  await expect(page.getByLabel("Route")).toBeVisible();
  await expect(page.getByLabel("Properties")).toHaveCount(0);
  await page.evaluate(
    ({ id, hat }) =>
      viewer.town.client.replica.findNpc(id)?.properties.set("hat", hat).set("coins", 3n),
    { id: IDS.guard, hat: MARKUP },
  );
  await expect(page.getByLabel("Properties").locator("p")).toHaveText([
    "coins: 3",
    `hat: ${MARKUP}`,
  ]);
});

test("a search finds an NPC and follows it, or says that there is none", async ({ page }) => {
  await find(page, "Nobody");
  await expect(page.locator("#toast")).toContainText("no NPC has the name or id 'Nobody'");
  await find(page, "bo");
  await expect(page.locator("#npc-about")).toContainText(`guard · id ${IDS.guard}`);
  await expect(page.getByLabel("Route")).toContainText("m to go");
  await expect
    .poll(async () => Math.abs((await drawnAt(page, IDS.guard)).x - 640))
    .toBeLessThan(10);
});

test("setting the clock starts the show, and a ring forms", async ({ page }) => {
  await setTime(page, "2pm");
  await expect(page.getByLabel("Time of day")).toHaveValue(/^14:/);
  const onTheRing = () =>
    page.evaluate(({ x, z, radiusM }) => {
      const { camera, map } = viewer;
      const watchers = map.crowd.marks.filter((mark) => {
        const at = camera.groundAt(mark.x, mark.y);
        return (
          mark.body.activity === "watch" && Math.abs(Math.hypot(at.x - x, at.z - z) - radiusM) < 0.5
        );
      });
      return watchers.length;
    }, STAGE);
  await page.getByLabel("Speed").selectOption("5");
  await expect.poll(onTheRing).toBe(STAGE.slots);

  const leftOut = await page.evaluate(
    () => viewer.map.crowd.marks.find(({ body }) => body.activity === "stroll")?.body.id,
  );
  await find(page, String(leftOut));
  await expect(page.getByLabel("Decisions")).toContainText("no free slot");
});

test("night is darker than day, and a bad time is refused", async ({ page }) => {
  const red = async () => (await pixel(page, "#backdrop", { x: 1100, y: 400 }))[0];
  await expect.poll(red).toBeGreaterThan(180);
  await setTime(page, "teatime");
  await expect(page.locator("#toast")).toContainText("'teatime' is not a time of day");
  await setTime(page, "23:30");
  await expect.poll(red).toBeLessThan(90);
});

test("pause holds the town, and step moves it by one tick", async ({ page, server }) => {
  const ticks = () => server.metric("townsfolk_tick_duration_seconds_count");
  const pause = page.getByRole("button", { name: "Pause" });
  await pause.click();
  await expect(pause).toHaveAttribute("aria-pressed", "true");
  const heldAt = await ticks();
  await expect(async () => {
    const before = await drawnAt(page, IDS.guard);
    await page.waitForTimeout(500);
    expect(await drawnAt(page, IDS.guard)).toEqual(before);
  }).toPass({ timeout: 30_000 });
  await page.getByRole("button", { name: "Step" }).click();
  await expect.poll(ticks).toBe(heldAt + 1);
  await pause.click();
  await expectGuardToWalk(page);
});

test("an avatar walks by the keyboard, and is greeted", async ({ page, server }) => {
  await page.goto(`${server.url}?x=20&z=40`);
  await page.waitForFunction(() => viewer.town.level !== undefined);
  await page.getByRole("button", { name: "Walk" }).click();
  await page.keyboard.down("a");
  await page.waitForFunction(() =>
    [...viewer.map.speech.bubbles].some(
      ([npc, { text }]) => npc.role === "elder" && text === "Hello!",
    ),
  );
  // The wall stops it.
  await expect.poll(() => page.evaluate(() => viewer.avatar?.moving)).toBe(false);
  expect(await page.evaluate(() => viewer.avatar?.position.x)).toBeCloseTo(0.4, 0);
  expect(
    (await pixel(page, "#map", { x: 1100, y: 600 }))[3],
    "beyond its interest, the map is dimmed",
  ).toBeGreaterThan(50);
});

test("far out, it shows density and holds no records", async ({ page }) => {
  await page.mouse.move(640, 360);
  await page.mouse.wheel(0, 3000);
  await expect(page.getByLabel("Legend")).toContainText("NPCs a hectare");
  expect(await page.evaluate(() => viewer.town.density?.counts.reduce((a, b) => a + b))).toBe(NPCS);
  await expect
    .poll(() => page.evaluate(() => viewer.town.client.replica.npcCount))
    .toBeLessThan(10);
  await page.keyboard.press("0");
  await expect.poll(() => drawnCount(page)).toBe(NPCS);
});

test("it survives a restart of the server", async ({ page, server }) => {
  await find(page, "Mei");
  await expect(page.locator("#npc-name")).toHaveText("Mei");
  await page.keyboard.press("0");
  await server.stop("SIGKILL");
  await expect(page.locator("#connection")).toContainText("Reconnecting");
  await expect.poll(() => drawnCount(page)).toBe(0);
  await server.start();
  await expect(page.locator("#connection")).toBeHidden();
  await expectGuardToWalk(page);
  await setTime(page, "15:00");
  await expect(page.getByLabel("Schedule").locator("[aria-current]")).toContainText(
    "dance at stage",
  );
});

test("a bad reload shows its error while the town goes on, and a good one clears it", async ({
  page,
  server,
}) => {
  server.save("world.yaml", WORLD.replace("go: bench", "go: bensh"));
  await expect(page.getByRole("alert")).toContainText(
    /world\.yaml:\d+:\d+: .*'bensh'.*did you mean 'bench'/,
  );
  expect(server.log).toContain("'bensh'");
  await expectGuardToWalk(page);
  server.save("world.yaml", WORLD.replace("count: 30", "count: 35"));
  await expect(page.getByRole("alert")).toBeHidden();
  await expect.poll(() => drawnCount(page)).toBe(NPCS + 5);
});

base(
  "another page on this machine may play, but not inspect or steer",
  async ({ page, server }) => {
    const script = await (await fetch(`${server.url}viewer.js`)).text();
    const html = await (await fetch(server.url)).text();
    const other = createServer((request, response) => {
      const isScript = request.url === "/viewer.js";
      response.setHeader("Content-Type", isScript ? "text/javascript" : "text/html");
      response.end(isScript ? script.replace("location.href", JSON.stringify(server.url)) : html);
    });
    try {
      await once(other.listen(0, "127.0.0.1"), "listening");
      await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}/`);
      await expect.poll(() => drawnCount(page)).toBe(NPCS);
      await expect(page.getByLabel("Statistics")).toContainText("Watching only");
      await expect(page.getByRole("button", { name: "Pause" })).toBeDisabled();
      const refused = await page.evaluate(async () => {
        const { client } = viewer.town;
        const tries = [
          client.setPace({ paused: true }),
          client.step(),
          client.setClock("23:00"),
          client.explain(0),
        ];
        return (await Promise.allSettled(tries)).map((result) =>
          result.status === "rejected" ? String(result.reason) : "done",
        );
      });
      expect(refused).toEqual(Array(4).fill(expect.stringContaining("is for a director")));
    } finally {
      other.close();
      other.closeAllConnections();
    }
  },
);
