// Roofs and trees, in metres. A level says only what blocks the way: the rest is decoration.
import type { Daylight } from "../daylight.js";
import {
  boxRound,
  centreOf,
  distance,
  forEachSide,
  noise,
  TURN,
  type Box,
  type Point,
} from "../geometry.js";
import type { Shape } from "../level.js";
import { css, pick, type Rgb } from "../palette.js";
import { apart, disc, pathOf, pen, type Context } from "./paint.js";

const ROOFS: [Rgb, ...Rgb[]] = [
  [186, 104, 76],
  [172, 92, 72],
  [196, 122, 86],
  [160, 96, 80],
  [112, 122, 138],
  [180, 112, 88],
  [134, 112, 108],
  [190, 110, 80],
];
export const PLAIN_ROOF = css([164, 104, 86]);
const HOUSE_M = { long: 9, short: 7 };
const HOUSES_SCALE_MIN = 2.4;
const HIPS_SCALE_MIN = 4;
const TILES_SCALE_MIN = 9;

function turned({ x, z }: Point, angle: number): Point {
  return {
    x: x * Math.cos(angle) - z * Math.sin(angle),
    z: x * Math.sin(angle) + z * Math.cos(angle),
  };
}

function facet(context: Context, corners: Point[], fill: string): void {
  context.beginPath();
  for (const { x, z } of corners) context.lineTo(x, z);
  context.fillStyle = fill;
  context.fill();
}

/** A hipped roof, with each of its four slopes lit by how it faces the sun. */
function drawHouse(
  context: Context,
  { lowX, lowZ, highX, highZ }: Box,
  sun: Point,
  scale: number,
): void {
  const colour = pick(ROOFS, noise(lowX, lowZ) * ROOFS.length);
  const lit = (facing: number): string => css(colour, 0.96 + 0.2 * facing);
  const [width, depth] = [highX - lowX, highZ - lowZ];
  const alongX = noise(lowX, lowZ, 1) < 0.5;
  const hipM = noise(lowX, lowZ, 2) < 0.4 ? 0 : Math.min(width, depth) * 0.33;
  const [insetX, insetZ] = alongX ? [hipM, depth / 2] : [width / 2, hipM];
  const [a, b] = [
    { x: lowX + insetX, z: lowZ + insetZ },
    { x: highX - insetX, z: highZ - insetZ },
  ];
  const [ab, ba] = [
    { x: b.x, z: a.z },
    { x: a.x, z: b.z },
  ];

  context.fillStyle = lit(-sun.z);
  context.fillRect(lowX, lowZ, width, depth);
  if (scale < HIPS_SCALE_MIN) {
    context.fillStyle = lit(alongX ? sun.z : sun.x);
    context.fillRect(highX, highZ, alongX ? -width : -width / 2, alongX ? -depth / 2 : -depth);
    return;
  }
  facet(context, [{ x: lowX, z: highZ }, { x: highX, z: highZ }, b, ba], lit(sun.z));
  facet(context, [{ x: lowX, z: lowZ }, { x: lowX, z: highZ }, ba, a], lit(-sun.x));
  facet(context, [{ x: highX, z: lowZ }, { x: highX, z: highZ }, b, ab], lit(sun.x));

  if (scale >= TILES_SCALE_MIN) {
    pen(context, "rgb(40 16 16 / 11%)", 0.08);
    for (let share = 0.14; share < 0.95; share += 0.14) {
      const [dx, dz] = [insetX * share, insetZ * share];
      context.strokeRect(lowX + dx, lowZ + dz, width - 2 * dx, depth - 2 * dz);
    }
  }
  pen(context, css(colour, 1.22), 0.16);
  context.strokeRect(a.x, a.z, b.x - a.x, b.z - a.z);
  pen(context, "rgb(48 26 30 / 55%)", 0.2);
  context.strokeRect(lowX, lowZ, width, depth);

  if (noise(lowX, lowZ, 3) < 0.55) {
    const [x, z] = [lowX + width * (0.2 + 0.5 * noise(lowX, lowZ, 4)), lowZ + depth * 0.24];
    context.fillStyle = "rgb(30 16 30 / 30%)";
    context.fillRect(x - sun.x * 0.5, z - sun.z * 0.5, 0.8, 0.8);
    context.fillStyle = "#d8c8b4";
    context.fillRect(x, z, 0.8, 0.8);
    context.fillStyle = "#4a3c3c";
    context.fillRect(x + 0.2, z + 0.2, 0.4, 0.4);
  }
}

/** Divides a box evenly into houses, and draws those that are in view. */
function drawHouses(context: Context, box: Box, view: Box, sun: Point, scale: number): void {
  const evenly = (lengthM: number, aboutM: number): number =>
    lengthM / Math.max(Math.round(lengthM / aboutM), 1);
  const depth = evenly(box.highZ - box.lowZ, HOUSE_M.long);
  const firstZ = box.lowZ + Math.max(Math.floor((view.lowZ - box.lowZ) / depth), 0) * depth;
  for (let z = firstZ; z < Math.min(box.highZ - 0.01, view.highZ); z += depth) {
    const width = evenly(box.highX - box.lowX, HOUSE_M.short + 3 * noise(box.lowX, z));
    const firstX = box.lowX + Math.max(Math.floor((view.lowX - box.lowX) / width), 0) * width;
    for (let x = firstX; x < Math.min(box.highX - 0.01, view.highX); x += width) {
      drawHouse(context, { lowX: x, lowZ: z, highX: x + width, highZ: z + depth }, sun, scale);
    }
  }
}

/** Its houses line up with its longest wall. */
export function drawBuilding(
  context: Context,
  { points }: Shape,
  view: Box,
  light: Daylight,
  scale: number,
): void {
  if (scale < HOUSES_SCALE_MIN) return;
  let [longestM, angle] = [0, 0];
  forEachSide(points, (from, to) => {
    if (distance(from, to) <= longestM) return;
    [longestM, angle] = [distance(from, to), Math.atan2(to.z - from.z, to.x - from.x)];
  });
  const { lowX, lowZ, highX, highZ } = view;
  const corners = [lowX, highX].flatMap((x) => [
    { x, z: lowZ },
    { x, z: highZ },
  ]);
  const turnedBox = (all: Point[]): Box => boxRound(all.map((point) => turned(point, -angle)));
  apart(context, () => {
    context.clip(pathOf([points]));
    context.rotate(angle);
    drawHouses(
      context,
      turnedBox(points),
      turnedBox(corners),
      turned(light.towardsSun, -angle),
      scale,
    );
  });
}

export function drawTree(
  context: Context,
  { box }: Shape,
  { towardsSun: sun, shadowLengthM }: Daylight,
): void {
  const { x, z } = centreOf(box);
  const radius = Math.max(box.highX - box.lowX, box.highZ - box.lowZ) * (0.75 + 0.2 * noise(x, z));
  const leaves: Rgb = [84 + 30 * noise(x, z, 1), 140, 78];
  disc(
    context,
    x - sun.x * shadowLengthM * 0.4,
    z - sun.z * shadowLengthM * 0.4,
    radius,
    "rgb(30 30 70 / 20%)",
  );
  for (const [size, brightness, lift] of [
    [1, 0.72, 0],
    [0.8, 0.92, 0.14],
    [0.48, 1.14, 0.32],
  ] as const) {
    const [centreX, centreZ] = [x + sun.x * radius * lift, z + sun.z * radius * lift];
    disc(context, centreX, centreZ, radius * size * 0.6, css(leaves, brightness));
    for (let lobe = 0; lobe < 7; lobe++) {
      const out = turned({ x: radius * size * 0.6, z: 0 }, (lobe / 7 + noise(x, z) + lift) * TURN);
      disc(
        context,
        centreX + out.x,
        centreZ + out.z,
        radius * size * (0.36 + 0.12 * noise(x, z, lobe)),
        css(leaves, brightness),
      );
    }
  }
}

/** The shadow of each wall that faces away from the sun. */
export function shadowsOf(shapes: Shape[], { towardsSun, shadowLengthM }: Daylight): Path2D {
  const [dx, dz] = [-towardsSun.x * shadowLengthM, -towardsSun.z * shadowLengthM];
  const quads: Point[][] = [];
  for (const { points } of shapes) {
    forEachSide(points, (from, to) => {
      if ((to.x - from.x) * dz - (to.z - from.z) * dx <= 0) return;
      quads.push([from, to, { x: to.x + dx, z: to.z + dz }, { x: from.x + dx, z: from.z + dz }]);
    });
  }
  return pathOf(quads);
}
