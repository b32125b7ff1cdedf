import type { Loop } from "townsfolk-client";

import { boxRound, forEachSide, holds, overlap, type Box, type Point } from "./geometry.js";

const TREE_AREA_MAX_M2 = 10;
const TREE_WIDTH_MAX_M = 3.5;

export interface Shape {
  points: Loop;
  box: Box;
  /** A level says only what blocks. Small round obstacles are drawn as trees. */
  kind: "ground" | "building" | "tree";
}

function shapeOf(points: Loop): Shape {
  let areaM2 = 0;
  forEachSide(points, (from, to) => (areaM2 += (from.x * to.z - to.x * from.z) / 2));
  const box = boxRound(points);
  const widthM = Math.max(box.highX - box.lowX, box.highZ - box.lowZ);
  const small = -areaM2 <= TREE_AREA_MAX_M2 && widthM <= TREE_WIDTH_MAX_M;
  return { points, box, kind: areaM2 > 0 ? "ground" : small ? "tree" : "building" };
}

/** The walls of a town, in plan. */
export class Level {
  private readonly shapes: Shape[];

  constructor(loops: Loop[]) {
    this.shapes = loops.map(shapeOf);
  }

  shapesIn(box: Box): Shape[] {
    return this.shapes.filter((shape) => overlap(shape.box, box));
  }

  isGround(point: Point): boolean {
    let winding = 0;
    for (const { points, box } of this.shapes) {
      if (!holds(box, point)) continue;
      forEachSide(points, (from, to) => {
        if (from.z <= point.z === to.z <= point.z) return;
        const crossingX = from.x + ((point.z - from.z) / (to.z - from.z)) * (to.x - from.x);
        if (crossingX > point.x) winding += Math.sign(to.z - from.z);
      });
    }
    return winding > 0;
  }

  /** Ground on a spiral out from the point, to about 100 m. */
  groundNear(centre: Point): Point | undefined {
    for (let step = 0; step < 2000; step++) {
      const radiusM = 0.05 * step;
      const point = {
        x: centre.x + radiusM * Math.cos(step),
        z: centre.z + radiusM * Math.sin(step),
      };
      if (this.isGround(point)) return point;
    }
    return undefined;
  }
}
