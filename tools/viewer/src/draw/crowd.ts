import type { Body } from "townsfolk-client";

import type { Camera } from "../camera.js";
import { isSeated } from "../company.js";
import { clamp } from "../geometry.js";
import { pick, type ColourBy } from "../palette.js";
import type { Town } from "../town.js";
import { drawCreature } from "./creatures.js";
import { Figures, GESTURES, WALK, type Posture } from "./figures.js";
import { disc, pen, type Context } from "./paint.js";

export const PLAYER_COLOUR = "#ffffff";
// With more on the screen, or further out, bodies are dots; with more still, squares.
const FIGURES_MAX = 900;
const FIGURES_SCALE_MIN = 5;
const ROUND_DOTS_MAX = 1500;
// When zoomed out, figures are drawn larger than their true size.
const UNIT_MIN_PX = 10;
const EDGE_PX = 60;
const PICK_PX = 12;
const TICKS_PER_POSTURE = 6;

/** A body on the screen, with its feet at x and y. */
export interface Mark {
  body: Body;
  x: number;
  y: number;
}

/** Draws the bodies in view, and remembers where. */
export class Crowd {
  readonly marks: Mark[] = [];
  colourBy: ColourBy = "role";
  /** How far a body reaches above its feet. */
  heightPx = 0;
  readonly figures = new Figures();

  /** `hiddenAvatarId` is drawn by its owner, which has a newer position for it. */
  locate(town: Town, camera: Camera, tick: number, hiddenAvatarId: number | undefined): void {
    const { marks } = this;
    const position = { x: 0, y: 0, z: 0 };
    let count = 0;
    for (const body of town.farOut ? [] : town.client.replica.bodies()) {
      body.track.position(tick, position);
      const x = camera.screenX(position.x);
      const y = camera.screenY(position.z);
      if (x < -EDGE_PX || x > camera.width + EDGE_PX) continue;
      if (y < -EDGE_PX || y > camera.height + EDGE_PX + this.heightPx) continue;
      if (body.id === hiddenAvatarId && body.kind === "avatar") continue;
      // Marks are reused, because thousands of new ones a frame would load the garbage collector.
      const mark = (marks[count++] ??= { body, x, y });
      mark.body = body;
      mark.x = x;
      mark.y = y;
    }
    marks.length = count;
  }

  draw(context: Context, town: Town, scale: number, tick: number, still: boolean): void {
    const unit = Math.max(scale * 0.95, UNIT_MIN_PX);
    // The limit has hysteresis, because a count near it would otherwise make the figures flicker.
    const figuresMax = FIGURES_MAX * (this.heightPx > 0 ? 1.2 : 1);
    const asFigures = scale >= FIGURES_SCALE_MIN && this.marks.length <= figuresMax;
    this.figures.resize(unit);
    this.heightPx = asFigures ? unit * 1.7 : 0;
    if (!asFigures) {
      this.drawDots(context, town, clamp(scale * 0.5, 1.6, 4.5));
      return;
    }
    for (const { body, x, y } of this.marks.sort((a, b) => a.y - b.y)) {
      if (body.lengthM > 0) {
        const [colour, medium] = [this.colourOf(town, body), town.wildlife.mediumOf(body.role)];
        drawCreature(context, body, x, y, { colour, medium, scale, tick, still });
        continue;
      }
      const { velocityX, velocityZ, headingRad } = body.track.anchorAt(tick);
      const turns = velocityX !== 0 || velocityZ !== 0 ? WALK : GESTURES.get(body.animation);
      const beat = (still ? 0 : Math.abs(tick)) / TICKS_PER_POSTURE + (body.id % 16) / 8;
      const posture: Posture = turns ? pick(turns, beat) : "stand";
      this.figures.draw(
        context,
        x,
        y,
        this.colourOf(town, body),
        body.appearanceSeed,
        posture,
        headingRad,
        isSeated(body),
      );
    }
  }

  npcAt(x: number, y: number): Body | undefined {
    let nearest: Body | undefined;
    let nearestPx = Math.max(PICK_PX, this.heightPx * 0.6);
    for (const mark of this.marks) {
      const middleY = mark.body.lengthM > 0 ? mark.y : mark.y - this.heightPx / 2;
      const awayPx = Math.hypot(mark.x - x, middleY - y);
      if (awayPx < nearestPx && mark.body.kind === "npc")
        [nearest, nearestPx] = [mark.body, awayPx];
    }
    return nearest;
  }

  private colourOf(town: Town, body: Body): string {
    if (body.kind === "avatar") return PLAYER_COLOUR;
    return town.palette.of(this.colourBy, this.colourBy === "role" ? body.role : body.activity);
  }

  private drawDots(context: Context, town: Town, radius: number): void {
    if (this.marks.length <= ROUND_DOTS_MAX) {
      pen(context, "rgb(30 24 44 / 80%)", 1);
      for (const { body, x, y } of this.marks) {
        disc(context, x, y, radius + 1, this.colourOf(town, body));
        context.stroke();
      }
      return;
    }
    // Setting a colour costs more than filling a square, so each is set once.
    const byColour = new Map<string, Mark[]>();
    for (const mark of this.marks) {
      const colour = this.colourOf(town, mark.body);
      const marks = byColour.get(colour);
      if (marks) marks.push(mark);
      else byColour.set(colour, [mark]);
    }
    for (const [colour, marks] of byColour) {
      context.fillStyle = colour;
      for (const { x, y } of marks)
        context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    }
  }
}
