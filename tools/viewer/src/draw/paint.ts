import { newCanvas } from "../dom.js";
import { TURN, type Point } from "../geometry.js";

export type Context = CanvasRenderingContext2D;

export const FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';

export function disc(context: Context, x: number, y: number, radius: number, fill: string): void {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
  context.fillStyle = fill;
  context.fill();
}

export function ring(context: Context, x: number, y: number, radius: number): void {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
  context.stroke();
}

export function pen(context: Context, colour: string, width: number): void {
  context.strokeStyle = colour;
  context.lineWidth = width;
}

export function pathOf(loops: Iterable<readonly Point[]>): Path2D {
  const path = new Path2D();
  for (const loop of loops) {
    const first = loop[0];
    if (!first) continue;
    path.moveTo(first.x, first.z);
    for (const { x, z } of loop) path.lineTo(x, z);
    // closePath() takes longer the longer the path is.
    path.lineTo(first.x, first.z);
  }
  return path;
}

/** Runs `paint`, and then puts back the transform, the clip and the styles. */
export function apart(context: Context, paint: () => void): void {
  context.save();
  paint();
  context.restore();
}

let glowImage: HTMLCanvasElement | undefined;

/** A pool of lamplight. */
export function glow(context: Context, x: number, y: number, radius: number): void {
  if (!glowImage) {
    const image = newCanvas(128, 128);
    const gradient = image.createRadialGradient(64, 64, 0, 64, 64, 64);
    for (let stop = 0; stop <= 8; stop++) {
      gradient.addColorStop(stop / 8, `rgb(255 196 96 / ${(1 - stop / 8) ** 1.6})`);
    }
    image.fillStyle = gradient;
    image.fillRect(0, 0, 128, 128);
    glowImage = image.canvas;
  }
  context.drawImage(glowImage, x - radius, y - radius, 2 * radius, 2 * radius);
}

const LABEL_CHARACTERS_MAX = 48;

/** Text on a rounded plate, centred on a screen position. */
export function label(
  context: Context,
  text: string,
  x: number,
  y: number,
  ink: string,
  plate: string,
): void {
  const characters = Array.from(text);
  const shown =
    characters.length > LABEL_CHARACTERS_MAX
      ? `${characters.slice(0, LABEL_CHARACTERS_MAX).join("")}…`
      : text;
  context.font = `11px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  const width = context.measureText(shown).width + 12;
  context.beginPath();
  context.roundRect(x - width / 2, y - 9, width, 18, 9);
  context.fillStyle = plate;
  context.fill();
  context.fillStyle = ink;
  context.fillText(shown, x, y + 0.5);
}
