import type { Density } from "townsfolk-client";

import { byId, element, fill, setPressed, swatch } from "../dom.js";
import type { Crowd } from "../draw/crowd.js";
import { HEAT, peakOf } from "../draw/density.js";
import { css } from "../palette.js";
import { count } from "../text.js";
import type { Town } from "../town.js";

const ROWS_MAX = 12;

function row(colour: string, name: string, value: string): HTMLElement {
  return element(
    "li",
    "",
    swatch(colour),
    element("span", "name", name),
    element("span", "quiet", value),
  );
}

function densityRows(density: Density): HTMLElement[] {
  const peakPerHectare = (peakOf(density) * 10_000) / density.cellM ** 2;
  return HEAT.slice(1).map(([heat, colour]) =>
    row(css(colour), "NPCs a hectare", count(Math.round(peakPerHectare * heat ** 2))),
  );
}

/** What the colours mean, and how many of each are on the screen. */
export class Legend {
  constructor(
    private readonly town: Town,
    private readonly crowd: Crowd,
  ) {
    const choices = ["role", "activity"] as const;
    for (const chosen of choices) {
      byId(`by-${chosen}`, HTMLButtonElement).onclick = () => {
        crowd.colourBy = chosen;
        for (const each of choices) setPressed(byId(`by-${each}`, HTMLElement), each === chosen);
        this.show();
      };
    }
  }

  show(): void {
    const { farOut, density } = this.town;
    const rows = farOut && density ? densityRows(density) : this.crowdRows();
    fill(
      byId("legend-rows", HTMLElement),
      ...(rows.length > 0 ? rows : [element("li", "quiet", "Nobody is out here")]),
    );
  }

  private crowdRows(): HTMLElement[] {
    const by = this.crowd.colourBy;
    const counts = new Map<string, number>();
    for (const { body } of this.crowd.marks) {
      if (body.kind === "npc") counts.set(body[by], (counts.get(body[by]) ?? 0) + 1);
    }
    return [...counts]
      .sort((a, b) => b[1] - a[1])
      .slice(0, ROWS_MAX)
      .sort((a, b) => a[0].localeCompare(b[0]))
      .map(([name, total]) =>
        row(this.town.palette.of(by, name), name || "on the way", count(total)),
      );
  }
}
