import type { Client } from "townsfolk-client";

import type { Camera } from "../camera.js";
import { hasScenes, numberIn } from "../company.js";
import { TURN } from "../geometry.js";
import type { Mark } from "./crowd.js";
import { pen, type Context } from "./paint.js";

const RING_M = 0.55;

/**
 * A thin line on the ground from each NPC to its partner. A figure can hide a short line, so a ring
 * goes round the feet too.
 */
export function drawScenes(
  context: Context,
  camera: Camera,
  client: Client,
  marks: readonly Mark[],
  tick: number,
): void {
  if (!hasScenes(client)) return;
  const radius = RING_M * camera.scale;
  context.beginPath();
  for (const { body, x, y } of marks) {
    const id = numberIn(body, "partner");
    const to = id === undefined ? undefined : client.replica.findNpc(id)?.track.position(tick);
    if (!to) continue;
    context.moveTo(x + radius, y);
    context.ellipse(x, y, radius, radius / 2, 0, 0, TURN);
    context.moveTo(x, y);
    context.lineTo(camera.screenX(to.x), camera.screenY(to.z));
  }
  pen(context, "#e0218a", 2);
  context.stroke();
}
