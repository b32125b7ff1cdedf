import type { Explanation } from "townsfolk-client";

import type { Camera } from "../camera.js";
import { TURN, type Point } from "../geometry.js";
import { wordsOf } from "../text.js";
import type { Mark } from "./crowd.js";
import { apart, label, pen, type Context } from "./paint.js";

type Senses = NonNullable<NonNullable<Explanation["mind"]>["senses"]>;

const EXPRESSIONS_MAX = 40;
const NOTABLE_INTENSITY = 0.25;

/** A word under the feet of those who feel something strongly. */
export function drawExpressions(context: Context, marks: readonly Mark[]): void {
  const drawn: Mark[] = [];
  for (const mark of marks) {
    const { body, x, y } = mark;
    if (!body.expression || body.intensity < NOTABLE_INTENSITY) continue;
    if (drawn.some((other) => Math.abs(other.x - x) < 64 && Math.abs(other.y - y) < 40)) continue;
    label(context, wordsOf(body.expression), x, y + 12, "#2a2233", "rgb(255 246 224 / 85%)");
    if (drawn.push(mark) === EXPRESSIONS_MAX) return;
  }
}

/** Sight and hearing from above: a wedge, and an ellipse. Walls do not cut the wedge. */
export function drawSenses(
  context: Context,
  camera: Camera,
  { x, z }: Point,
  senses: Senses,
  headingRad: number,
): void {
  const { scale } = camera;
  apart(context, () => {
    context.translate(camera.screenX(x), camera.screenY(z));
    context.rotate(headingRad);

    context.beginPath();
    context.moveTo(0, 0);
    context.arc(0, 0, senses.sightM * scale, senses.leftRad, senses.rightRad);
    context.closePath();
    context.fillStyle = "rgb(255 226 110 / 24%)";
    context.fill();
    pen(context, "rgb(255 236 160 / 90%)", 1.5);
    context.stroke();

    context.beginPath();
    context.ellipse(
      0,
      0,
      senses.hearingAheadM * scale,
      senses.hearingSidewaysM * scale,
      0,
      0,
      TURN,
    );
    context.fillStyle = "rgb(60 150 255 / 16%)";
    context.fill();
    context.setLineDash([5, 5]);
    pen(context, "rgb(40 120 235 / 90%)", 1.5);
    context.stroke();
  });
}
