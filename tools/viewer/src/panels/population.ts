import type { Census } from "townsfolk-client";

import { lineChart, type ChartSeries } from "../chart.js";
import { byId, element, fill, swatch } from "../dom.js";
import { toast } from "./notices.js";
import { unlessDisconnected } from "../poll.js";
import { count } from "../text.js";
import type { Town } from "../town.js";
import type { Sample } from "../wildlife.js";

const FOOD_COLOUR = "#7fe3a0";

function line(colour: string, name: string, value: string): HTMLElement {
  return element(
    "li",
    "",
    swatch(colour),
    element("span", "name", name),
    element("span", "quiet", value),
  );
}

function agoText(seconds: number): string {
  return seconds < 7200
    ? `${Math.round(seconds / 60)} min ago`
    : `${Math.round(seconds / 3600)} h ago`;
}

/** The populations of one habitat over time, against its food. */
export class PopulationPanel {
  private readonly choice = byId("habitat", HTMLSelectElement);

  constructor(private readonly town: Town) {
    town.wildlife.onChange = this.choice.onchange = () => this.show();
    byId("food-fill", HTMLButtonElement).onclick = () => this.setFood(1);
    byId("food-cut", HTMLButtonElement).onclick = () => this.setFood(0);
  }

  private setFood(share: number): void {
    const habitat = this.town.wildlife.census?.habitats[this.choice.selectedIndex]?.name ?? "";
    this.town.client
      .order({ case: "changeFood", value: { habitat, change: { case: "setShare", value: share } } })
      .catch(unlessDisconnected(toast));
  }

  private show(): void {
    const { census } = this.town.wildlife;
    byId("population", HTMLElement).hidden = !census;
    if (!census) return;
    fill(this.choice, ...census.habitats.map(({ name }) => new Option(name)));
    this.showHabitat(census, this.choice.selectedIndex);
  }

  private showHabitat({ habitats, species, elapsedS }: Census, index: number): void {
    const habitat = habitats[index];
    if (!habitat) return;
    const { history } = this.town.wildlife;
    const over = (colour: string, value: (sample: Sample) => number | undefined): ChartSeries => ({
      colour,
      points: history.map((sample) => [sample.elapsedS, value(sample) ?? 0]),
    });
    const here = [...species.entries()]
      .filter(([, { medium }]) => medium === habitat.medium)
      .map(([kind, { name }]) => ({ kind, name, colour: this.town.palette.of("role", name) }));
    const populations = here.map(({ kind, colour }) =>
      over(colour, (sample) => sample.populations[index]?.[kind]),
    );
    const food = over(FOOD_COLOUR, (sample) => sample.foodKg[index]);
    const peak = (series: ChartSeries[], least: number): number =>
      Math.max(least, ...series.flatMap(({ points }) => points.map(([, y]) => y)));
    fill(
      byId("population-charts", HTMLElement),
      lineChart({
        label: "Population",
        series: populations,
        yRange: [0, peak(populations, 1)],
        height: 60,
      }),
      lineChart({
        label: "Food, in kilograms",
        series: [food, { ...over("#ff7a45", () => habitat.foodWarningKg), dashed: true }],
        yRange: [0, peak([food], habitat.foodCapacityKg)],
        xLabels: [agoText(elapsedS - (history[0]?.elapsedS ?? elapsedS)), "now"],
        height: 64,
      }),
    );
    fill(
      byId("population-rows", HTMLElement),
      ...here.map(({ kind, name, colour }) =>
        line(colour, name, count(habitat.populations[kind] ?? 0)),
      ),
      line(FOOD_COLOUR, "food", `${habitat.foodKg.toFixed(1)} kg`),
    );
  }
}
