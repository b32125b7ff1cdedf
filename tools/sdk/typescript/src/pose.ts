import type { Welcome } from "./generated/townsfolk/v1/server_pb.js";
import type { Vector } from "./track.js";

const OUTSIDE_MAX_M = 99;
const SPEED_MAX_M_S = 1000;
// Far beyond any world, and finite as a 32-bit float.
const NUMBER_MAX = 1e30;

export interface Pose {
  position: Vector;
  /** Metres a second. */
  velocity?: Vector;
  /** From +x towards +z. */
  headingRad?: number;
  /** The view is the square that reaches this far along x and along z. */
  viewRangeM: number;
}

/** The server refuses a pose far outside the world, which may have shrunk, or a range above its own. */
export function within({ low, high, viewRangeMaxM }: Welcome, pose: Pose): Pose {
  if (!low || !high) return pose;
  const clamped = (axis: "x" | "z"): number =>
    Math.min(Math.max(pose.position[axis], low[axis] - OUTSIDE_MAX_M), high[axis] + OUTSIDE_MAX_M);
  const position = { x: clamped("x"), y: pose.position.y, z: clamped("z") };
  return { ...pose, position, viewRangeM: Math.min(pose.viewRangeM, viewRangeMaxM) };
}

export function checkAvatarId(id: number): void {
  if (Number.isInteger(id) && id >= 1 && id < 2 ** 31) return;
  throw new RangeError(`an avatar's id is a whole number from 1 to 2,147,483,647, and not ${id}`);
}

/**
 * Returns a copy, or throws a RangeError, because one bad pose makes the server refuse its whole
 * batch.
 */
export function checkedPose(pose: Pose): Pose {
  const { position, velocity = { x: 0, y: 0, z: 0 }, headingRad = 0, viewRangeM } = pose;
  const numbers = [position.x, position.y, position.z, headingRad, viewRangeM];
  if (!numbers.every((value) => typeof value === "number" && Math.abs(value) <= NUMBER_MAX)) {
    throw new RangeError("a pose's position, headingRad and viewRangeM must be finite numbers");
  }
  if (!(Math.hypot(velocity.x, velocity.y, velocity.z) < SPEED_MAX_M_S)) {
    throw new RangeError(`a pose's speed must be under ${SPEED_MAX_M_S} m/s`);
  }
  if (viewRangeM <= 0) throw new RangeError("viewRangeM must be above 0");
  const copy = ({ x, y, z }: Vector): Vector => ({ x, y, z });
  return { position: copy(position), velocity: copy(velocity), headingRad, viewRangeM };
}
