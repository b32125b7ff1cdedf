import { NpcEventKind, type Body, type Client } from "townsfolk-client";

import type { Camera } from "./camera.js";
import { label, type Context } from "./draw/paint.js";

const SHOWN_MS = 2600;
const BUBBLES_MAX = 24;
const SCALE_MIN = 5;

/** What NPCs say, in bubbles over their heads. */
export class Speech {
  readonly bubbles = new Map<Body, { text: string; untilMs: number }>();

  constructor(client: Client) {
    client.on("leave", (body) => this.bubbles.delete(body));
    client.on("npcEvent", ({ kind, npc, text, avatarId }) => {
      const hasRoom = avatarId !== 0 || this.bubbles.size < BUBBLES_MAX;
      if (kind === NpcEventKind.CUE || !text || !hasRoom) return;
      this.bubbles.set(npc, { text, untilMs: performance.now() + SHOWN_MS });
    });
  }

  draw(context: Context, camera: Camera, tick: number, liftPx: number): void {
    for (const [npc, { text, untilMs }] of this.bubbles) {
      if (performance.now() > untilMs) this.bubbles.delete(npc);
      if (camera.scale < SCALE_MIN) continue;
      const position = npc.track.position(tick);
      const [x, y] = [camera.screenX(position.x), camera.screenY(position.z) - liftPx];
      context.beginPath();
      context.moveTo(x - 4, y - 8);
      context.lineTo(x + 4, y - 8);
      context.lineTo(x, y - 2);
      context.fillStyle = "#fffaf0";
      context.fill();
      label(context, text, x, y - 16, "#2a2233", "#fffaf0");
    }
  }
}
