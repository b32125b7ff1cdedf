import type { Explanation } from "townsfolk-client";

import { element } from "../dom.js";
import { gauge } from "./gauges.js";

const CHOICES = new Map([
  ["plenty", "Food is plentiful and predators are few: it stays."],
  ["balance", "The food suffices: it stays."],
  ["short_of_food", "Food is short: an adult would leave."],
  ["threatened", "Predators threaten it: it would leave."],
]);

export function showDrives({ creature }: Explanation): HTMLElement[] {
  if (!creature) return [];
  const { stage, female, carriesBrood, generation, ageS, lifespanS, lengthM, goal } = creature;
  const about = [
    `${stage} ${female ? "female" : "male"}${carriesBrood ? " with a brood" : ""}`,
    `generation ${generation}`,
    `${Math.min(Math.round((100 * ageS) / lifespanS), 100)}% of its life`,
    `${Math.round(lengthM * 100)} cm`,
  ];
  return [
    element("p", "", about.join(" · ")),
    element(
      "ul",
      "drives",
      gauge("Development", creature.development),
      gauge("Appetite", creature.appetite),
      gauge("Libido", creature.libido),
      gauge("Fear", creature.fear),
      gauge("Food seen", creature.foodSeen),
      gauge("Danger seen", creature.dangerSeen),
    ),
    element("p", "quiet", CHOICES.get(creature.habitatChoice) ?? ""),
    ...(goal ? [element("p", "", `Goal: ${goal}`)] : []),
  ];
}
