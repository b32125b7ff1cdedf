import type { Density } from "townsfolk-client";

import type { Camera } from "../camera.js";
import { newCanvas } from "../dom.js";
import { ramp, type Rgb } from "../palette.js";
import type { Context } from "./paint.js";

export const HEAT: [[number, Rgb], ...[number, Rgb][]] = [
  [0, [70, 40, 140]],
  [0.4, [200, 60, 130]],
  [0.75, [255, 150, 60]],
  [1, [255, 245, 170]],
];

export function peakOf({ counts }: Density): number {
  return counts.reduce((most, count) => Math.max(most, count), 1);
}

const pictures = new WeakMap<Density, HTMLCanvasElement>();

/** One pixel a square, which the browser then smooths. */
function paintHeat(density: Density): HTMLCanvasElement {
  const context = newCanvas(density.columns, density.counts.length / density.columns);
  const image = context.createImageData(context.canvas.width, context.canvas.height);
  const peak = peakOf(density);
  density.counts.forEach((count, cell) => {
    const heat = Math.sqrt(count / peak);
    if (count > 0) image.data.set([...ramp(HEAT, heat), 150 + 105 * heat], cell * 4);
  });
  context.putImageData(image, 0, 0);
  pictures.set(density, context.canvas);
  return context.canvas;
}

export function drawDensity(context: Context, camera: Camera, density: Density): void {
  const picture = pictures.get(density) ?? paintHeat(density);
  const cellPx = density.cellM * camera.scale;
  context.fillStyle = "rgb(16 18 36 / 72%)";
  context.fillRect(0, 0, camera.width, camera.height);
  context.drawImage(
    picture,
    camera.screenX(density.lowX),
    camera.screenY(density.lowZ),
    picture.width * cellPx,
    picture.height * cellPx,
  );
}
