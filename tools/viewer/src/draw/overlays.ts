// What is drawn round and over the crowd, in screen pixels.
import type { OpenEvent } from "townsfolk-client";

import type { Camera } from "../camera.js";
import { holds, type Point } from "../geometry.js";
import { apart, disc, glow, label, pen, ring, type Context } from "./paint.js";
import type { Site } from "./places.js";

export const ACCENT = "#ffc15e";
export const PLATE = "rgb(22 24 36 / 88%)";
const PLACE_LABELS_MAX = 40;
// The pixels to a metre from which a small place is named, and the radius on screen for a large one.
const NAMED_FROM = { scale: 10, numberedScale: 28, radiusPx: 14 };
const RIPPLE_TICKS = 50;

/** A pool of light, and ripples out to the ring. */
export function drawOpenEvent(
  context: Context,
  camera: Camera,
  { place }: OpenEvent,
  tick: number,
): void {
  const [x, y] = [camera.screenX(place.position?.x ?? 0), camera.screenY(place.position?.z ?? 0)];
  const radius = Math.max(place.slotRingRadiusM, 2) * camera.scale;
  apart(context, () => {
    context.globalAlpha = 0.45;
    glow(context, x, y, radius * 1.7);
    for (const offset of [0, 0.5]) {
      const share = (Math.abs(tick) / RIPPLE_TICKS + offset) % 1;
      context.globalAlpha = 0.8 * (1 - share);
      pen(context, "#fff1c9", 2);
      ring(context, x, y, radius * (0.55 + 0.75 * share));
    }
  });
}

export function drawPlaceNames(context: Context, camera: Camera, named: Site[]): void {
  const view = camera.visible();
  const drawn: { x: number; y: number; halfWidth: number }[] = [];
  for (const site of named) {
    if (drawn.length === PLACE_LABELS_MAX) break;
    const { name, radiusM, slotRingRadiusM } = site.place;
    const large = Math.max(radiusM, slotRingRadiusM) * camera.scale >= NAMED_FROM.radiusPx;
    if (!holds(view, site) || (!large && camera.scale < NAMED_FROM.scale)) continue;
    if (site.numbered && site.look !== "stage" && camera.scale < NAMED_FROM.numberedScale) continue;
    const x = camera.screenX(site.x);
    const y = camera.screenY(site.z + (site.look === "stage" ? slotRingRadiusM + 1 : 0.5)) + 12;
    const halfWidth = name.length * 3.5 + 6;
    const covers = (other: (typeof drawn)[0]): boolean =>
      Math.abs(other.y - y) < 20 && Math.abs(other.x - x) < other.halfWidth + halfWidth;
    if (drawn.some(covers)) continue;
    drawn.push({ x, y, halfWidth });
    label(context, name, x, y, "#f6f0e0", "rgb(40 32 44 / 55%)");
  }
}

export function drawRoute(context: Context, camera: Camera, points: Point[]): void {
  const goal = points.at(-1);
  if (!goal || points.length < 2) return;
  apart(context, () => {
    context.lineCap = context.lineJoin = "round";
    context.beginPath();
    for (const { x, z } of points) context.lineTo(camera.screenX(x), camera.screenY(z));
    pen(context, "rgb(22 24 36 / 60%)", 6);
    context.stroke();
    context.setLineDash([6, 7]);
    pen(context, ACCENT, 2.5);
    context.stroke();
  });
  disc(context, camera.screenX(goal.x), camera.screenY(goal.z), 7, PLATE);
  disc(context, camera.screenX(goal.x), camera.screenY(goal.z), 4, ACCENT);
}

export function drawHalo(context: Context, camera: Camera, { x, z }: Point): void {
  for (const [colour, width] of [
    [PLATE, 5],
    [ACCENT, 2.5],
  ] as const) {
    pen(context, colour, width);
    ring(context, camera.screenX(x), camera.screenY(z), Math.max(camera.scale * 0.7, 8));
  }
}

/** A player's area of interest. What the player is not sent is dimmed. */
export function drawInterest(
  context: Context,
  camera: Camera,
  centre: Point,
  rangeM: number,
): void {
  const [left, top] = [camera.screenX(centre.x - rangeM), camera.screenY(centre.z - rangeM)];
  const side = 2 * rangeM * camera.scale;
  context.beginPath();
  context.rect(0, 0, camera.width, camera.height);
  context.rect(left, top, side, side);
  context.fillStyle = "rgb(16 18 36 / 38%)";
  context.fill("evenodd");
  pen(context, "rgb(255 255 255 / 85%)", 1.5);
  context.strokeRect(left, top, side, side);
}
