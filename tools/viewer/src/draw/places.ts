// Places, in metres. Their looks follow from their size, their slots and the words in their names.
import type { Place } from "townsfolk-client";

import type { Daylight } from "../daylight.js";
import { noise, TURN, type Point } from "../geometry.js";
import { pick } from "../palette.js";
import { disc, pen, ring, type Context } from "./paint.js";

const AREA_RADIUS_MIN_M = 4;
// Pixels to a metre, below which tufts and stripes would not show.
const FINE_SCALE_MIN = 4;
const AWNINGS = ["#d9534f", "#3f8f8b", "#e0a030", "#6f6cc0", "#5d9b52"] as const;

export type Look = "stage" | "door" | "green" | "square" | "stall" | "spot";

export interface Site extends Point {
  place: Place;
  look: Look;
  /** One of many, such as house-12, and not a landmark. */
  numbered: boolean;
}

function lookOf({ name, tags, slots, indoors, radiusM }: Place, numbered: boolean): Look {
  const words = [name, ...tags].join(" ");
  if (slots > 0) return "stage";
  if (indoors) return "door";
  if (radiusM < AREA_RADIUS_MIN_M) return /stall|shop|booth/i.test(words) ? "stall" : "spot";
  if (/park|garden|green|yard|field|meadow/i.test(words)) return "green";
  return name && !numbered ? "square" : "spot";
}

export function siteOf(place: Place): Site {
  const numbered = /-\d+$/.test(place.name);
  return {
    place,
    numbered,
    look: lookOf(place, numbered),
    x: place.position?.x ?? 0,
    z: place.position?.z ?? 0,
  };
}

/** How far its lamp reaches by night. */
export function lampReachM({ look, place }: Site): number {
  return {
    stage: place.slotRingRadiusM * 2 + 6,
    door: 8.5,
    stall: 10,
    green: 0,
    square: 0,
    spot: 0,
  }[look];
}

function drawGreen(context: Context, { x, z, place: { radiusM } }: Site, scale: number): void {
  disc(context, x, z, radiusM + 0.3, "#b5ad90");
  disc(context, x, z, radiusM, "#9dbd78");
  if (scale < FINE_SCALE_MIN) return;
  for (let tuft = 0; tuft < Math.min(radiusM * radiusM * 0.5, 500); tuft++) {
    const [outM, angle] = [
      (radiusM - 1.6) * Math.sqrt(noise(x, tuft, 1)),
      TURN * noise(z, tuft, 2),
    ];
    const [tuftX, tuftZ] = [x + outM * Math.cos(angle), z + outM * Math.sin(angle)];
    if (tuft % 3 === 0) disc(context, tuftX, tuftZ, 0.13, pick(["#fff6dc", "#f7c9d8"], tuft));
    else
      disc(context, tuftX, tuftZ, 0.4 + noise(x, tuft, 3), pick(["#7ca65c22", "#c4dc9622"], tuft));
  }
}

function drawSquare(context: Context, { x, z, place: { radiusM } }: Site): void {
  disc(context, x, z, radiusM, "rgb(255 240 210 / 30%)");
  pen(context, "rgb(130 108 90 / 13%)", 0.7);
  for (const share of [1, 0.66, 0.33]) ring(context, x, z, radiusM * share);
}

/** What lies flat on the ground, under the shadows. */
export function drawArea(context: Context, site: Site, scale: number): void {
  if (site.look === "green") drawGreen(context, site, scale);
  if (site.look === "square") drawSquare(context, site);
}

function drawStage(context: Context, { x, z, place: { slots, slotRingRadiusM } }: Site): void {
  const deckM = slotRingRadiusM * 0.55;
  disc(context, x, z, slotRingRadiusM + 0.9, "rgb(150 96 60 / 16%)");
  disc(context, x, z + 0.2, deckM + 0.1, "#6d4634");
  disc(context, x, z, deckM, "#c8925c");
  pen(context, "rgb(109 70 52 / 35%)", 0.05);
  context.beginPath();
  for (let plank = -3; plank <= 3; plank++) {
    const halfM = deckM * Math.sqrt(1 - (plank / 4) ** 2);
    context.moveTo(x - halfM, z + (plank / 4) * deckM);
    context.lineTo(x + halfM, z + (plank / 4) * deckM);
  }
  context.stroke();
  pen(context, "#b23a48", 0.2);
  ring(context, x, z, deckM - 0.1);
  const slotM = Math.min(0.42, (slotRingRadiusM * 3) / slots);
  pen(context, "rgb(122 78 54 / 70%)", 0.07);
  for (let slot = 0; slot < slots; slot++) {
    const angle = (TURN * slot) / slots;
    disc(
      context,
      x + slotRingRadiusM * Math.cos(angle),
      z + slotRingRadiusM * Math.sin(angle),
      slotM,
      "#f6e9cf",
    );
    context.stroke();
  }
}

function awningAt({ x, z }: Point): string {
  return pick(AWNINGS, noise(x, z) * AWNINGS.length);
}

/** The seller stands at the place itself, so the awning is just behind. */
function drawStall(context: Context, { x, z }: Site, sun: Point): void {
  const [left, top, stripeM] = [x - 1.4, z - 2, 0.4];
  context.fillStyle = "rgb(30 30 70 / 22%)";
  context.fillRect(left - sun.x * 0.7, top - sun.z * 0.7, 2.8, 1.7);
  for (let stripe = 0; stripe < 7; stripe++) {
    const colour = stripe % 2 ? "#fbf3e2" : awningAt({ x, z });
    disc(context, left + (stripe + 0.5) * stripeM, top + 1.5, stripeM / 2, colour);
    context.fillRect(left + stripe * stripeM, top, stripeM, 1.5);
  }
  context.fillStyle = "rgb(0 0 0 / 12%)";
  context.fillRect(left, top, 2.8, 0.55);
}

/** What stands on the ground. */
export function drawFixture(context: Context, site: Site, light: Daylight, scale: number): void {
  const { x, z, look } = site;
  if (look === "stage") drawStage(context, site);
  if (scale < FINE_SCALE_MIN) {
    context.fillStyle = awningAt(site);
    if (look === "stall") context.fillRect(x - 1.4, z - 2, 2.8, 1.7);
    return;
  }
  if (look === "stall") drawStall(context, site, light.towardsSun);
  if (look === "door") {
    disc(context, x, z, 0.5, "#9c8468");
    disc(context, x, z, 0.26, light.lamps > 0.3 ? "#fff3c4" : "#6b4c38");
  }
  if (look === "spot") {
    pen(context, "rgb(110 90 70 / 40%)", 0.12);
    ring(context, x, z, 0.5);
  }
}
