// The inspector's panels for an NPC that has a mind.
import type { Explanation } from "townsfolk-client";

import { lineChart, type ChartSeries } from "../chart.js";
import { element, swatch } from "../dom.js";
import { colourAt } from "../palette.js";
import { lengthOfTime, wordsOf } from "../text.js";
import { gauge } from "./gauges.js";

type Mind = NonNullable<Explanation["mind"]>;
type Memory = Mind["memories"][number];

const CURVES_MAX = 8;
const CURVE_POINTS = 40;
// The chart's time runs from a minute after the last recall to a month, on a logarithmic scale.
const FIRST_S = 60;
const LAST_S = 30 * 86_400;

function gauges(items: HTMLElement[]): HTMLElement[] {
  return items.length > 0 ? [element("ul", "drives wide", ...items)] : [];
}

export function showPersonality({ mind }: Explanation): HTMLElement[] {
  return gauges(mind?.personality.map(({ name, level }) => gauge(name, level)) ?? []);
}

export function showMotives({ mind }: Explanation): HTMLElement[] {
  const items = mind?.motives.map(({ name, level, threshold, urge }) => {
    const item = gauge(name, level);
    const errand = urge === undefined ? "" : `, and an errand from ${urge.toFixed(2)}`;
    item.title = `Allows emotions from ${threshold.toFixed(2)}${errand}`;
    item.classList.toggle("quiet", level < threshold);
    return item;
  });
  return gauges(items ?? []);
}

export function showEmotions({ mind }: Explanation): HTMLElement[] {
  if (!mind?.faculties.includes("emotion")) return [];
  const face = mind.expression ? `Looks ${wordsOf(mind.expression)}` : "";
  const summary = face || (mind.emotions.length === 0 ? "Calm" : "");
  return [
    ...(summary ? [element("p", face ? "" : "quiet", summary)] : []),
    ...gauges(mind.emotions.map(({ name, level }) => gauge(wordsOf(name), level))),
  ];
}

/** A memory's strength so far, a dot for now, and its future unless it is recalled. */
function curveOf(memory: Memory, exponent: number, colour: string): ChartSeries[] {
  const logOf = (seconds: number): number => Math.log(Math.min(Math.max(seconds, FIRST_S), LAST_S));
  const pointAt = (logS: number): [number, number] => [
    logS,
    memory.recalledStrength * (1 + memory.ratePerS * Math.exp(logS)) ** -exponent,
  ];
  const stretch = (from: number, to: number): [number, number][] =>
    Array.from({ length: CURVE_POINTS + 1 }, (_, step) =>
      pointAt(from + ((to - from) * step) / CURVE_POINTS),
    );
  const now = logOf(memory.sinceRecallS);
  return [
    { colour, points: stretch(logOf(0), now) },
    {
      colour,
      points: stretch(now, logOf(memory.sinceRecallS + memory.forgottenInS)),
      dashed: true,
    },
    { colour, points: [[now, memory.strength]], dots: true },
  ];
}

function chartOf(mind: Mind, memories: Memory[]): HTMLElement[] {
  if (memories.length === 0) return [];
  const xRange: [number, number] = [Math.log(FIRST_S), Math.log(LAST_S)];
  const threshold: ChartSeries = {
    colour: "var(--quiet)",
    dashed: true,
    points: xRange.map((x) => [x, mind.forgottenBelow]),
  };
  const curves = memories.flatMap((memory, index) =>
    curveOf(memory, mind.forgettingExponent, colourAt(index)),
  );
  const chart = lineChart({
    label: "Forgetting curves",
    series: [threshold, ...curves],
    xRange,
    yRange: [0, 1],
    xLabels: ["1 min after the last recall", "30 days"],
    height: 110,
  });
  return [element("div", "", chart)];
}

function lineOf(memory: Memory, index: number): HTMLElement {
  const { kind, about, strength, count, forgottenInS } = memory;
  const details = [
    kind,
    count > 0 && `recalled ${count}×`,
    Number.isFinite(forgottenInS) ? `gone in ${lengthOfTime(forgottenInS)}` : "never forgotten",
  ];
  return element(
    "li",
    "",
    swatch(index < CURVES_MAX ? colourAt(index) : "transparent"),
    element("span", "about", about, element("small", "quiet", details.filter(Boolean).join(" · "))),
    element("span", "quiet", strength.toFixed(2)),
  );
}

export function showMemories({ mind }: Explanation): HTMLElement[] {
  if (!mind?.faculties.includes("memory")) return [];
  const inStage = (wanted: string): Memory[] =>
    mind.memories.filter(({ stage }) => stage === wanted);
  const passing = (title: string, stage: string): HTMLElement[] => {
    const abouts = new Set(inStage(stage).map(({ about }) => about));
    if (abouts.size === 0) return [];
    return [element("p", "", element("span", "quiet", `${title}: `), [...abouts].join(", "))];
  };
  const lasting = inStage("long");
  return [
    ...chartOf(mind, lasting.slice(0, CURVES_MAX)),
    element("ol", "lines memories", ...lasting.map(lineOf)),
    element("p", "quiet", `${mind.cellsUsed} of ${mind.cellsMax} cells in use`),
    ...passing("In mind", "short"),
    ...passing("Glimpsed", "instant"),
  ];
}
