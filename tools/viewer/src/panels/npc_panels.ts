import type { Body, Client, Explanation } from "townsfolk-client";

import { COMPANY_PROPERTIES, describeCompany } from "../company.js";
import { element, styled, swatch } from "../dom.js";
import { distance, type Point } from "../geometry.js";
import type { Palette } from "../palette.js";
import { DAY_S, timeOfDay } from "../text.js";
import { showDrives } from "./drives.js";
import { showGoal } from "./goal.js";
import { showEmotions, showMemories, showMotives, showPersonality } from "./mind.js";

/** A section of the inspector. A section with no content is left out. */
interface NpcPanel {
  title: string;
  /** `body` is undefined while the NPC is indoors or out of view. */
  show: (
    npc: Explanation,
    palette: Palette,
    body: Body | undefined,
    client: Client,
  ) => HTMLElement[];
}

const percentOfDay = (seconds: number): string => `${((100 * seconds) / DAY_S).toFixed(1)}%`;

function listOf(className: string, items: HTMLElement[]): HTMLElement[] {
  return items.length > 0 ? [element("ol", className, ...items)] : [];
}

function showSchedule({ today, now }: Explanation, palette: Palette): HTMLElement[] {
  if (today.length === 0) return [];
  const firing = today.filter(({ skipped }) => !skipped);
  const stretches = firing.map(({ fromS, untilS, activity, current }) =>
    styled(element("span", current ? "current" : ""), {
      left: percentOfDay(fromS),
      width: percentOfDay(untilS - fromS),
      background: palette.of("activity", activity),
    }),
  );
  const rows = today.map(({ fromS, go, activity, current, when, skipped }) => {
    const reason = when && `, ${skipped ? "only when" : "because"} ${when}`;
    const detail = ` at ${go}${skipped ? ", skipped" : ""}${reason}`;
    const what = element("span", "", activity, element("span", "quiet", detail));
    const row = element(
      "li",
      skipped ? "quiet" : "",
      element("time", "", timeOfDay(fromS)),
      swatch(palette.of("activity", activity)),
      what,
    );
    if (current) row.setAttribute("aria-current", "true");
    return row;
  });
  const present = styled(element("span", "now"), { left: percentOfDay(now?.second ?? 0) });
  return [
    element("div", "timeline", ...stretches, present),
    element(
      "div",
      "hours",
      ...["00", "06", "12", "18", "24"].map((hour) => element("span", "", hour)),
    ),
    ...listOf("lines", rows),
  ];
}

function showRoute({ route, position }: Explanation): HTMLElement[] {
  if (!position || route.length === 0) return [];
  let from: Point = position;
  let lengthM = 0;
  for (const to of route) [lengthM, from] = [lengthM + distance(from, to), to];
  const turns = route.length - 1;
  const shape = turns === 0 ? "straight" : `with ${turns} ${turns === 1 ? "turn" : "turns"}`;
  return [element("p", "", `${lengthM.toFixed(0)} m to go, ${shape}`)];
}

function showTree({ runningPath }: Explanation): HTMLElement[] {
  const nodes = runningPath.map(({ label, depth }) =>
    styled(element("li", "", label), { paddingLeft: `${Math.max(depth - 1, 0)}em` }),
  );
  return listOf("tree", nodes);
}

function showDecisions({ decisions }: Explanation): HTMLElement[] {
  const lines = decisions.map(({ at, text }) =>
    element("li", "", element("time", "", timeOfDay(at?.second ?? 0)), element("span", "", text)),
  );
  return listOf("lines", lines.reverse());
}

function showCompany(
  _npc: Explanation,
  _palette: Palette,
  body: Body | undefined,
  client: Client,
): HTMLElement[] {
  return body ? describeCompany(body, client).map((line) => element("p", "", line)) : [];
}

/** A shown attribute is also a property, and is listed once, as an attribute. */
function showProperties({ attributes }: Explanation, _: Palette, body?: Body): HTMLElement[] {
  return [...(body?.properties ?? [])]
    .filter(([name]) => !COMPANY_PROPERTIES.includes(name))
    .filter(([name]) => !attributes.some((attribute) => attribute.name === name))
    .map(([name, value]) => `${name}: ${value}`)
    .sort()
    .map((line) => element("p", "", line));
}

function showAttributes({ attributes }: Explanation): HTMLElement[] {
  return attributes.map(({ name, value }) => element("p", "", `${name}: ${value.value ?? ""}`));
}

function showOwnPlaces({ ownPlaces }: Explanation): HTMLElement[] {
  return ownPlaces.map(({ name, place }) => element("p", "", `${name}: ${place}`));
}

/** The sections, from top to bottom. */
export const NPC_PANELS: NpcPanel[] = [
  { title: "Seat and company", show: showCompany },
  { title: "Drives", show: showDrives },
  { title: "Emotions", show: showEmotions },
  { title: "Motives", show: showMotives },
  { title: "Personality", show: showPersonality },
  { title: "Memories", show: showMemories },
  { title: "Goal", show: showGoal },
  { title: "Attributes", show: showAttributes },
  { title: "Own places", show: showOwnPlaces },
  { title: "Properties", show: showProperties },
  { title: "Schedule", show: showSchedule },
  { title: "Route", show: showRoute },
  { title: "Tree", show: showTree },
  { title: "Decisions", show: showDecisions },
];
