import type { Explanation, GoalView_Attribute } from "townsfolk-client";

import { type ChartSeries, lineChart } from "../chart.js";
import { element } from "../dom.js";
import { timeOfDay } from "../text.js";

const rounded = (value: number): string => String(Number(value.toPrecision(4)));

function targetText({ atLeast, atMost }: GoalView_Attribute): string {
  if (atLeast === undefined) return atMost === undefined ? "" : `at most ${rounded(atMost)}`;
  if (atMost === undefined) return `at least ${rounded(atLeast)}`;
  return atLeast === atMost ? rounded(atLeast) : `${rounded(atLeast)} to ${rounded(atMost)}`;
}

/** A dot for each nightfall, a dashed line to the coming one as planned, and the target across. */
function showAttribute(attribute: GoalView_Attribute, days: [number, number]): HTMLElement {
  const { name, value, history, expected, atLeast, atMost } = attribute;
  const target = targetText(attribute);
  const verdict = attribute.reached ? `reached: ${target}` : `wants ${target}`;
  const heading = element(
    "p",
    "",
    `${name} ${rounded(value)}`,
    element("span", "quiet", target && ` · ${verdict}`),
  );
  if (!target) return heading;

  const [first, last] = days;
  const colour = "var(--text)";
  const past = history.map((each, index): [number, number] => [first + index, each]);
  const series: ChartSeries[] = [
    ...[atLeast, atMost].flatMap((bound) =>
      bound === undefined
        ? []
        : [{ points: days.map((day): [number, number] => [day, bound]), colour: "var(--accent)" }],
    ),
    { points: [...past.slice(-1), [first + past.length, expected]], colour, dashed: true },
    { points: past, colour, dots: true },
  ];
  const chart = lineChart({
    label: `${name} at each nightfall`,
    series,
    yRange: [attribute.minimum, attribute.maximum],
    xLabels: [first === 0 ? "start" : `night ${first}`, `night ${last}`],
  });
  return element("div", "", heading, chart);
}

export function showGoal({ goal }: Explanation): HTMLElement[] {
  if (!goal) return [];
  const { attributes, days, daysLeft, nightfalls, plannedBecause, plan } = goal;
  const first = nightfalls + 1 - (attributes[0]?.history.length ?? 1);
  const stretches = plan.map(({ activity, fromS, untilS, current }) => {
    const until = element("span", "quiet", ` until ${timeOfDay(untilS)}`);
    const row = element(
      "li",
      "",
      element("time", "", timeOfDay(fromS)),
      element("span", "", activity, until),
    );
    if (current) row.setAttribute("aria-current", "true");
    return row;
  });
  const because = plannedBecause ? `Planned because ${plannedBecause}.` : "No plan yet.";
  return [
    element("p", "quiet", `Day ${days - daysLeft + 1} of ${days}. ${because}`),
    ...attributes.map((attribute) => showAttribute(attribute, [first, nightfalls + daysLeft])),
    element("ol", "lines", ...stretches),
  ];
}
