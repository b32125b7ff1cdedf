import { centreOf, clamp, nearestIn, type Box, type Point } from "./geometry.js";

const SCALE_MAX = 90;
const GLIDE_S = 0.18;

/** What part of the ground is on the screen. Screen positions are in CSS pixels. */
export class Camera {
  x = 0;
  z = 0;
  /** Pixels to a metre. */
  scale = 5;
  width = 1;
  height = 1;
  bounds: Box = { lowX: 0, lowZ: 0, highX: 100, highZ: 100 };

  screenX(x: number): number {
    return (x - this.x) * this.scale + this.width / 2;
  }
  screenY(z: number): number {
    return (z - this.z) * this.scale + this.height / 2;
  }
  groundAt(screenX: number, screenY: number): Point {
    return {
      x: this.x + (screenX - this.width / 2) / this.scale,
      z: this.z + (screenY - this.height / 2) / this.scale,
    };
  }
  visible(): Box {
    const low = this.groundAt(0, 0);
    const high = this.groundAt(this.width, this.height);
    return { lowX: low.x, lowZ: low.z, highX: high.x, highZ: high.z };
  }

  lookAt(point: Point, scale = this.scale): void {
    ({ x: this.x, z: this.z } = nearestIn(this.bounds, point));
    this.scale = clamp(scale, Math.min(this.wholeScale() / 3, 1), SCALE_MAX);
  }

  showWhole(): void {
    this.lookAt(centreOf(this.bounds), this.wholeScale());
  }

  pan(rightPx: number, downPx: number): void {
    this.lookAt({ x: this.x + rightPx / this.scale, z: this.z + downPx / this.scale });
  }

  /** Keeps the ground under a screen position where it is. */
  zoom(factor: number, screenX = this.width / 2, screenY = this.height / 2): void {
    const before = this.groundAt(screenX, screenY);
    this.lookAt(this, this.scale * factor);
    this.pan(this.screenX(before.x) - screenX, this.screenY(before.z) - screenY);
  }

  glideTo({ x, z }: Point, elapsedS: number): void {
    const share = 1 - Math.exp(-elapsedS / GLIDE_S);
    this.lookAt({ x: this.x + (x - this.x) * share, z: this.z + (z - this.z) * share });
  }

  private wholeScale(): number {
    const { lowX, lowZ, highX, highZ } = this.bounds;
    return 0.88 * Math.min(this.width / (highX - lowX), this.height / (highZ - lowZ));
  }
}
