import { expect } from "@playwright/test";

import { MARKUP, test, WORLD } from "./town.js";

const WITH_CALENDAR = `${WORLD}
  - role: clerk
    name: Ada
    home: bench
    own: {work: well}
    start: {motto: "${MARKUP}"}
    schedule:
      - {at: "08:00", when: fair, go: work, do: idle}
      - {at: "09:00", when: not rain, go: plaza, do: stroll}
      - {at: "20:00", go: home, do: sleep}
attributes: {motto: none}
town: {takings: {value: 7, shown: true}}
calendar:
  seasons: {spring: 28d}
  occasions: {fair: {day: 1}}
  weather: {chances: {rain: 1}}
`;

test("the calendar, an NPC's attributes and the reasons for its rows are shown", async ({
  page,
  server,
}) => {
  server.save("world.yaml", WITH_CALENDAR);
  await expect.poll(() => server.log).toContain("reloaded");
  await page.goto(server.url);
  await expect(page.getByLabel("Clock")).toContainText(
    "monday · spring · rain · fair · takings: 7",
  );
  await page.getByLabel("Find an NPC").fill("Ada");
  await page.keyboard.press("Enter");

  await expect(page.getByLabel("Attributes")).toContainText(`motto: ${MARKUP}`);
  await expect(page.getByLabel("Own places")).toContainText("work: well");
  const schedule = page.getByLabel("Schedule", { exact: true });
  await expect(schedule).toContainText("idle at work, because fair");
  await expect(schedule).toContainText("stroll at plaza, skipped, only when not rain");
});
