/** Metres. The ground is x and z, and y is up. */
export interface Vector {
  x: number;
  y: number;
  z: number;
}

/** Where a body was at one tick, and how it was moving, in metres a tick. */
export interface Anchor extends Vector {
  tick: number;
  velocityX: number;
  velocityY: number;
  velocityZ: number;
  /** From +x towards +z. */
  headingRad: number;
  /** The body jumped here: draw it at once in the new place. */
  teleported: boolean;
}

/** A body crosses the gap to a new anchor during this many ticks before that anchor's own. */
export const BLEND_TICKS = 2;
const ANCHORS_KEPT = 8;
// The position error from a late anchor fades out over this many ticks.
const MEND_TICKS = 6;

/** A body's last few anchors, from which it is drawn without jumps. */
export class Track {
  // Oldest first, and never empty.
  private readonly anchors: [Anchor, ...Anchor[]];
  private mend: (Vector & { tick: number }) | undefined;

  constructor(first: Anchor) {
    this.anchors = [first];
  }

  /** @internal If the anchor is too late for `drawnTick`, the body goes on from where it was. */
  add(anchor: Anchor, drawnTick: number): void {
    const late = !anchor.teleported && drawnTick > anchor.tick - BLEND_TICKS;
    const drawn = late ? this.position(drawnTick) : undefined;
    if (this.anchors.push(anchor) > ANCHORS_KEPT) this.anchors.shift();
    if (drawn || anchor.teleported) this.mend = undefined;
    if (!drawn) return;
    const { x, y, z } = this.position(drawnTick);
    this.mend = { x: drawn.x - x, y: drawn.y - y, z: drawn.z - z, tick: drawnTick };
  }

  /** The anchor that holds at a tick. Before the oldest one kept, that is the oldest. */
  anchorAt(tick: number): Anchor {
    return this.anchors[this.indexAt(tick)] ?? this.anchors[0];
  }

  /** At any tick, whole or not. Pass `into` to draw many bodies with no garbage. */
  position(tick: number, into: Vector = { x: 0, y: 0, z: 0 }): Vector {
    this.follow(tick, into);
    const { mend } = this;
    if (!mend || tick >= mend.tick + MEND_TICKS) return into;
    const share = Math.min(1 - (tick - mend.tick) / MEND_TICKS, 1);
    into.x += mend.x * share;
    into.y += mend.y * share;
    into.z += mend.z * share;
    return into;
  }

  private follow(tick: number, into: Vector): void {
    const index = this.indexAt(tick);
    const from = this.anchors[index] ?? this.anchors[0];
    const ticks = Math.max(tick - from.tick, 0);
    into.x = from.x + from.velocityX * ticks;
    into.y = from.y + from.velocityY * ticks;
    into.z = from.z + from.velocityZ * ticks;
    const to = index + 1 < this.anchors.length ? this.anchors[index + 1] : undefined;
    if (to === undefined || to.teleported) return;

    const apart = to.tick - from.tick;
    const span = Math.max(apart, 1);
    const share = Math.min(Math.max(1 - (span - ticks) / Math.min(span, BLEND_TICKS), 0), 1);
    into.x += (to.x - from.x - from.velocityX * apart) * share;
    into.y += (to.y - from.y - from.velocityY * apart) * share;
    into.z += (to.z - from.z - from.velocityZ * apart) * share;
  }

  private indexAt(tick: number): number {
    let index = this.anchors.length - 1;
    while (index > 0 && tick < (this.anchors[index]?.tick ?? tick)) index--;
    return index;
  }
}
