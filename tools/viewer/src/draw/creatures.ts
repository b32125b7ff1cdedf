// Fish, birds and beasts from above. Each shape is one unit long and faces +x.
import type { Body } from "townsfolk-client";

import { pick } from "../palette.js";
import { pen, type Context } from "./paint.js";

// When zoomed out, creatures are drawn larger than their true size.
const LENGTH_MIN_PX = 7;
const TICKS_PER_STROKE = 3;

const fish = (tail: number): string =>
  `M.5 0Q.2 -.3 -.25 ${tail / 2}L-.55 ${tail - 0.2}L-.55 ${tail + 0.2}L-.25 ${tail / 2}Q.2 .3 .5 0`;
const bird = (span: number): string =>
  `M.5 0L.2 -.1L0 ${-span}L-.15 -.1L-.5 -.12L-.5 .12L-.15 .1L0 ${span}L.2 .1Z`;
const beast = "M.5 0L.42 -.1L.25 -.07Q-.45 -.36 -.5 0Q-.45 .36 .25 .07L.42 .1Z";

type Strokes = [Path2D, ...Path2D[]];
let shapes: Map<string, Strokes> | undefined;

/** The first shape of each list is the creature at rest. */
function strokesOf(medium: string): Strokes {
  const path = (text: string): Path2D => new Path2D(text);
  shapes ??= new Map<string, Strokes>([
    ["water", [path(fish(0)), path(fish(0.12)), path(fish(0)), path(fish(-0.12))]],
    ["air", [path(bird(0.22)), path(bird(0.8)), path(bird(1)), path(bird(0.6))]],
  ]);
  return shapes.get(medium) ?? [path(beast)];
}

export interface CreatureLook {
  colour: string;
  /** If this is unknown, it is guessed from the creature's height. */
  medium: string | undefined;
  /** Pixels to a metre. */
  scale: number;
  tick: number;
  still: boolean;
}

export function drawCreature(
  context: Context,
  body: Body,
  x: number,
  y: number,
  look: CreatureLook,
): void {
  const { velocityX, velocityZ, headingRad } = body.track.anchorAt(look.tick);
  const heightM = body.track.position(look.tick).y;
  const medium = look.medium ?? (heightM < 0 ? "water" : heightM > 0.5 ? "air" : "ground");
  const moving = !look.still && (velocityX !== 0 || velocityZ !== 0);
  const shape = pick(
    strokesOf(medium),
    moving ? Math.abs(look.tick) / TICKS_PER_STROKE + body.id : 0,
  );
  const lengthPx = Math.max(1.5 * body.lengthM * look.scale, LENGTH_MIN_PX * (0.8 + body.lengthM));
  const [cos, sin] = [Math.cos(headingRad) * lengthPx, Math.sin(headingRad) * lengthPx];
  context.save();
  context.transform(cos, sin, -sin, cos, x, y);
  // Deeper creatures are drawn fainter.
  if (medium === "water") context.globalAlpha = Math.min(Math.max(1 + heightM / 16, 0.55), 1);
  context.fillStyle = look.colour;
  context.fill(shape);
  pen(context, "rgb(20 16 40 / 70%)", 0.6 / lengthPx);
  context.stroke(shape);
  context.restore();
}
