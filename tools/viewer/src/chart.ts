export interface ChartSeries {
  /** As [x, y]. Those that are not finite are left out. */
  points: [number, number][];
  colour: string;
  dashed?: boolean;
  /** Marks each point. */
  dots?: boolean;
}

export interface Chart {
  /** What a screen reader says of it. */
  label: string;
  series: ChartSeries[];
  /** Each is fitted to the points if left out. */
  xRange?: [number, number];
  yRange?: [number, number];
  /** Written under the two ends of the x axis. */
  xLabels?: [string, string];
  /** In units of which the chart is 260 wide. It fills its parent's width. */
  height?: number;
}

const WIDTH = 260;
const LEFT = 32;
const EDGE = 5;
const LABEL_HEIGHT = 12;

function shape(tag: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, typeof value === "number" ? value.toFixed(1) : value);
  }
  made.textContent = text;
  return made;
}

function spanOf(values: number[]): [number, number] {
  if (values.length === 0) return [0, 1];
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function scale([low, high]: [number, number], from: number, to: number): (at: number) => number {
  return (at) => from + (to - from) * (high > low ? (at - low) / (high - low) : 0);
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** A small line chart for a panel. */
export function lineChart(chart: Chart): SVGElement {
  const height = chart.height ?? 64;
  const bottom = height - EDGE - (chart.xLabels ? LABEL_HEIGHT : 0);
  const series = chart.series.map((each) => ({
    ...each,
    points: each.points.filter((point) => point.every(Number.isFinite)),
  }));
  const all = series.flatMap(({ points }) => points);
  const yRange = chart.yRange ?? spanOf(all.map((point) => point[1]));
  const x = scale(chart.xRange ?? spanOf(all.map((point) => point[0])), LEFT, WIDTH - EDGE);
  const y = scale(yRange, bottom, EDGE);

  const svg = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${height}`,
    width: "100%",
    role: "img",
    "aria-label": chart.label,
    "font-size": "9",
    fill: "var(--quiet)",
  });
  for (const end of new Set(yRange)) {
    svg.append(
      shape("line", { x1: LEFT, x2: WIDTH - EDGE, y1: y(end), y2: y(end), stroke: "var(--line)" }),
      shape("text", { x: LEFT - 5, y: y(end) + 3, "text-anchor": "end" }, COMPACT.format(end)),
    );
  }
  if (chart.xLabels) {
    svg.append(
      shape("text", { x: LEFT, y: height - 2 }, chart.xLabels[0]),
      shape("text", { x: WIDTH - EDGE, y: height - 2, "text-anchor": "end" }, chart.xLabels[1]),
    );
  }
  for (const { points, colour, dashed, dots } of series) {
    svg.append(
      shape("polyline", {
        points: points.map((at) => `${x(at[0]).toFixed(1)},${y(at[1]).toFixed(1)}`).join(" "),
        fill: "none",
        stroke: colour,
        "stroke-width": dashed ? 1 : 1.5,
        "stroke-dasharray": dashed ? "3 3" : "none",
      }),
    );
    for (const at of dots ? points : []) {
      svg.append(shape("circle", { cx: x(at[0]), cy: y(at[1]), r: 2, fill: colour }));
    }
  }
  return svg;
}
