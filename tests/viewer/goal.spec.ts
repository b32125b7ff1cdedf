import { expect } from "@playwright/test";

import { test, WORLD } from "./town.js";

const WITH_GOAL = `${WORLD.replace("day_length: 8h", "day_length: 6s")}
  - {role: poor, name: Ada, home: bench, target: {wealth: {at_least: 90}}, days: 4}
attributes: {wealth: {range: [0, 100]}}
planning: {effort: 0.05}
activities: {weave: {go: home, do: idle, effects: {wealth: 2}}}
`;

test("an NPC's attributes are seen to near its target, night by night", async ({
  page,
  server,
}) => {
  server.save("world.yaml", WITH_GOAL);
  await expect.poll(() => server.log).toContain("reloaded");
  await page.goto(server.url);
  await expect(page.getByLabel("Statistics")).toContainText("34 NPCs");
  await page.getByLabel("Find an NPC").fill("Ada");
  await page.keyboard.press("Enter");

  const goal = page.getByLabel("Goal", { exact: true });
  await expect(goal).toContainText("at least 90");
  await expect(goal).toContainText("weave until");
  const dots = goal.getByRole("img", { name: "wealth at each nightfall" }).locator("circle");
  await expect.poll(() => dots.count()).toBeGreaterThanOrEqual(3);
  const [start = 0, first = 0, second = 0] = await dots.evaluateAll((all) =>
    all.map((dot) => Number(dot.getAttribute("cy"))),
  );
  expect(first).toBeLessThan(start);
  expect(second).toBeLessThan(first);
});
