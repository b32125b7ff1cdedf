export type Rgb = readonly [number, number, number];

const COLOURS = [
  "#ffb534",
  "#4f8cff",
  "#2fd0b5",
  "#b98cff",
  "#ff5d8f",
  "#9bdc4a",
  "#ff7a45",
  "#52cdf5",
  "#f2e35c",
  "#e26ee5",
  "#c9a27a",
  "#7fe3a0",
] as const;
// In the order of the built-in templates, so that sleep is blue and a ring stands out in a crowd.
const ACTIVITY_ORDER = [1, 3, 2, 0, 5, 4, 6, 7, 8, 9, 10, 11] as const;
const NONE = "#d5d9e6";

export function pick<Item>(items: readonly [Item, ...Item[]], index: number): Item {
  return items[Math.floor(index) % items.length] ?? items[0];
}

export function colourAt(index: number): string {
  return pick(COLOURS, index);
}

export function css([red, green, blue]: Rgb, brightness = 1, alpha = 1): string {
  return `rgb(${red * brightness} ${green * brightness} ${blue * brightness} / ${alpha})`;
}

/** The colour at `at`, between stops that are in rising order. */
export function ramp(stops: readonly [[number, Rgb], ...[number, Rgb][]], at: number): Rgb {
  let [lowAt, low] = stops[0];
  for (const [highAt, high] of stops) {
    if (at < highAt) {
      const share = highAt > lowAt ? (at - lowAt) / (highAt - lowAt) : 0;
      const mix = (channel: 0 | 1 | 2): number =>
        low[channel] + (high[channel] - low[channel]) * share;
      return [mix(0), mix(1), mix(2)];
    }
    [lowAt, low] = [highAt, high];
  }
  return low;
}

export type ColourBy = "role" | "activity";

/** A colour for each role and each activity, by its place in the world's tables. */
export class Palette {
  private readonly colours: Record<ColourBy, Map<string, string>>;

  constructor(roles: string[], activities: string[]) {
    const table = (names: string[], order: (index: number) => number): Map<string, string> =>
      new Map(names.filter(Boolean).map((name, index) => [name, colourAt(order(index))]));
    this.colours = {
      role: table(roles, (index) => index),
      activity: table(activities, (index) => pick(ACTIVITY_ORDER, index)),
    };
  }

  of(by: ColourBy, name: string): string {
    return this.colours[by].get(name) ?? NONE;
  }
}
