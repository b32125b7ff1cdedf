export const TURN = 2 * Math.PI;

/** On the ground, in metres. */
export interface Point {
  x: number;
  z: number;
}

export interface Box {
  lowX: number;
  lowZ: number;
  highX: number;
  highZ: number;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function boxRound(points: readonly Point[]): Box {
  const box = { lowX: Infinity, lowZ: Infinity, highX: -Infinity, highZ: -Infinity };
  for (const { x, z } of points) {
    box.lowX = Math.min(box.lowX, x);
    box.lowZ = Math.min(box.lowZ, z);
    box.highX = Math.max(box.highX, x);
    box.highZ = Math.max(box.highZ, z);
  }
  return box;
}

export function grown({ lowX, lowZ, highX, highZ }: Box, by: number): Box {
  return { lowX: lowX - by, lowZ: lowZ - by, highX: highX + by, highZ: highZ + by };
}

export function overlap(a: Box, b: Box): boolean {
  return a.lowX <= b.highX && b.lowX <= a.highX && a.lowZ <= b.highZ && b.lowZ <= a.highZ;
}

export function holds(box: Box, { x, z }: Point, marginM = 0): boolean {
  const inX = x >= box.lowX - marginM && x <= box.highX + marginM;
  return inX && z >= box.lowZ - marginM && z <= box.highZ + marginM;
}

export function nearestIn(box: Box, { x, z }: Point): Point {
  return { x: clamp(x, box.lowX, box.highX), z: clamp(z, box.lowZ, box.highZ) };
}

export function centreOf(box: Box): Point {
  return { x: (box.lowX + box.highX) / 2, z: (box.lowZ + box.highZ) / 2 };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.z - b.z);
}

export function forEachSide(loop: readonly Point[], visit: (from: Point, to: Point) => void): void {
  let from = loop.at(-1);
  for (const to of loop) {
    if (from) visit(from, to);
    from = to;
  }
}

/** A number in [0, 1) that is always the same for a spot, so that scenery holds still. */
export function noise(x: number, z: number, salt = 0): number {
  let bits = Math.imul(Math.round(x * 16), 0x9e3779b1) ^ Math.imul(Math.round(z * 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15) ^ Math.imul(salt, 0x27d4eb2f), 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 12), 0x297a2d39);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}
