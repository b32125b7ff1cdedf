import { Client, NpcEventKind, type Dial } from "townsfolk-client";

import type { Point } from "./geometry.js";
import type { Level } from "./level.js";

export const AVATAR_RANGE_M = 20;
const SPEED_M_S = { walking: 3, running: 9 };
// Shorter than any wall is thick.
const STRIDE_MAX_M = 0.3;

/** A player, on a connection of its own, as a game's would be. */
export class Avatar {
  readonly client: Client;
  headingRad = Math.PI / 2;
  moving = false;
  greetings = 0;

  constructor(
    dial: Dial,
    token: string | undefined,
    public position: Point,
  ) {
    this.client = new Client(dial, { token });
    this.client.on("npcEvent", ({ kind, avatarId }) => {
      if (kind === NpcEventKind.GREETING && avatarId === this.id) this.greetings++;
    });
  }

  get id(): number | undefined {
    return this.client.welcome?.avatarId;
  }

  /** Slides along any wall in the way. */
  walk(level: Level, way: Point, running: boolean, elapsedS: number): void {
    const from = this.position;
    if (way.x !== 0 || way.z !== 0) {
      this.headingRad = Math.atan2(way.z, way.x);
      const totalM = (running ? SPEED_M_S.running : SPEED_M_S.walking) * elapsedS;
      for (let leftM = totalM; leftM > 0; leftM -= STRIDE_MAX_M) {
        this.stride(level, Math.min(leftM, STRIDE_MAX_M));
      }
    }
    const { x, z } = this.position;
    this.moving = x !== from.x || z !== from.z;
    this.client.move({
      position: { x, y: this.groundHeight(), z },
      velocity: this.moving
        ? { x: (x - from.x) / elapsedS, y: 0, z: (z - from.z) / elapsedS }
        : undefined,
      headingRad: this.headingRad,
      viewRangeM: AVATAR_RANGE_M,
    });
  }

  private stride(level: Level, lengthM: number): void {
    const { x, z } = this.position;
    const to = {
      x: x + Math.cos(this.headingRad) * lengthM,
      z: z + Math.sin(this.headingRad) * lengthM,
    };
    const choices = [to, { x: to.x, z }, { x, z: to.z }];
    this.position = choices.find((choice) => level.isGround(choice)) ?? this.position;
  }

  /** The outline has no heights, so the avatar stands as high as the nearest NPC. */
  private groundHeight(): number {
    let [nearestM, height] = [Infinity, this.client.welcome?.low?.y ?? 0];
    for (const body of this.client.replica.bodies()) {
      const { x, y, z } = body.track.anchorAt(Infinity);
      const awayM = Math.hypot(x - this.position.x, z - this.position.z);
      if (body.kind === "npc" && awayM < nearestM) [nearestM, height] = [awayM, y];
    }
    return height;
  }
}
