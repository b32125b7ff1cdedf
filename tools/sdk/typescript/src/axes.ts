import type { Vector } from "./track.js";

/**
 * Converts between the town's axes and units and an engine's. docs/integration.md has the table.
 */
export interface Axes {
  /** For a position or a velocity. */
  toEngine(vector: Vector): Vector;
  fromEngine(vector: Vector): Vector;
  /** The rotation about the engine's up axis that points a model along a heading. */
  yawOf(headingRad: number): number;
  headingOf(yaw: number): number;
}

const DEGREES = 180 / Math.PI;
const QUARTER_RAD = Math.PI / 2;

export const AXES: Record<"unity" | "unreal" | "godot", Axes> = {
  unity: {
    toEngine: ({ x, y, z }) => ({ x: -x, y, z }),
    fromEngine: ({ x, y, z }) => ({ x: -x, y, z }),
    yawOf: (headingRad) => (headingRad - QUARTER_RAD) * DEGREES,
    headingOf: (yaw) => yaw / DEGREES + QUARTER_RAD,
  },
  unreal: {
    toEngine: ({ x, y, z }) => ({ x: x * 100, y: z * 100, z: y * 100 }),
    fromEngine: ({ x, y, z }) => ({ x: x / 100, y: z / 100, z: y / 100 }),
    yawOf: (headingRad) => headingRad * DEGREES,
    headingOf: (yaw) => yaw / DEGREES,
  },
  godot: {
    toEngine: ({ x, y, z }) => ({ x, y, z }),
    fromEngine: ({ x, y, z }) => ({ x, y, z }),
    yawOf: (headingRad) => -headingRad - QUARTER_RAD,
    headingOf: (yaw) => -yaw - QUARTER_RAD,
  },
};
