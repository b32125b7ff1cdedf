import { ProtocolError } from "./errors.js";
import type { Motions } from "./generated/townsfolk/v1/frame_pb.js";
import type { Anchor } from "./track.js";

const HEADING_STEP_RAD = (2 * Math.PI) / 128;

function checkColumns(motions: Motions): void {
  const rows = motions.handles.length;
  const full = [motions.xCm, motions.zCm, motions.velocityX, motions.velocityZ, motions.ages];
  const fullOrEmpty = [motions.yCm, motions.velocityY];
  if (
    full.some((column) => column.length !== rows) ||
    fullOrEmpty.some((column) => column.length !== rows && column.length !== 0) ||
    motions.teleportedRows.some((row) => row >= rows)
  ) {
    throw new ProtocolError("a frame with uneven motions");
  }
}

/** The anchors of a frame, by handle. */
export function decodeMotions(motions: Motions | undefined, tick: number): Map<number, Anchor> {
  const anchors = new Map<number, Anchor>();
  if (motions === undefined) return anchors;
  checkColumns(motions);
  const teleported = new Set(motions.teleportedRows);
  let standing = 0;
  motions.handles.forEach((handle, row) => {
    const velocityX = (motions.velocityX[row] ?? 0) / 1000;
    const velocityZ = (motions.velocityZ[row] ?? 0) / 1000;
    anchors.set(handle, {
      x: motions.originXM + (motions.xCm[row] ?? 0) / 100,
      y: motions.originYM + (motions.yCm[row] ?? 0) / 100,
      z: motions.originZM + (motions.zCm[row] ?? 0) / 100,
      tick: tick - (motions.ages[row] ?? 0),
      velocityX,
      velocityY: (motions.velocityY[row] ?? 0) / 1000,
      velocityZ,
      headingRad:
        velocityX === 0 && velocityZ === 0
          ? (motions.headings[standing++] ?? 0) * HEADING_STEP_RAD
          : Math.atan2(velocityZ, velocityX),
      teleported: teleported.has(row),
    });
  });
  if (standing !== motions.headings.length) throw new ProtocolError("a frame with uneven motions");
  return anchors;
}
