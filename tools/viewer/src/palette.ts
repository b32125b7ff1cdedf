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
    const table = (names: string[], first: number): Map<string, string> =>
      new Map(names.filter(Boolean).map((name, index) => [name, colourAt(first + index)]));
    this.colours = { role: table(roles, 0), activity: table(activities, 1) };
  }

  of(by: ColourBy, name: string): string {
    return this.colours[by].get(name) ?? NONE;
  }
}
