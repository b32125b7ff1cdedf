// All that stands still: the ground, the buildings, the places and the light on them.
import type { Daylight } from "../daylight.js";
import { newCanvas } from "../dom.js";
import { grown, holds, noise, type Box } from "../geometry.js";
import type { Level, Shape } from "../level.js";
import { css } from "../palette.js";
import { drawBuilding, drawTree, PLAIN_ROOF, shadowsOf } from "./buildings.js";
import { apart, glow, pathOf, pen, type Context } from "./paint.js";
import { drawArea, drawFixture, lampReachM, type Site } from "./places.js";

const OUTSIDE = "#4d6650";
const PAVING = "#d9d2c0";
// Below these many pixels to a metre, these details are too small to be worth drawing.
const SCALE_MIN = { details: 1.4, cobbles: 6.5 };
const COBBLES = { sideM: 8, rows: 12, pixels: 384 };
const LIGHT_RESOLUTION = 1 / 4;

export interface Scenery {
  level: Level;
  sites: Site[];
  bounds: Box;
  light: Daylight;
  /** The ground that the canvas covers, and the CSS pixels to a metre. */
  view: Box;
  scale: number;
}

let cobbles: CanvasPattern | null = null;

function makeCobbles(context: Context): CanvasPattern | null {
  const tile = newCanvas(COBBLES.pixels, COBBLES.pixels);
  const side = COBBLES.pixels / COBBLES.rows;
  for (let row = 0; row < COBBLES.rows; row++) {
    for (let column = 0; column <= COBBLES.rows; column++) {
      tile.fillStyle = `rgb(104 90 76 / ${0.04 + 0.11 * noise(column % COBBLES.rows, row)})`;
      tile.beginPath();
      tile.roundRect(
        (column - (row % 2) / 2) * side + 1.5,
        row * side + 1.5,
        side - 3,
        side - 3,
        8,
      );
      tile.fill();
    }
  }
  const pattern = context.createPattern(tile.canvas, "repeat");
  pattern?.setTransform(new DOMMatrix().scale(COBBLES.sideM / COBBLES.pixels));
  return pattern;
}

function fillBox(context: Context, box: Box, fill: string): void {
  context.fillStyle = fill;
  context.fillRect(box.lowX, box.lowZ, box.highX - box.lowX, box.highZ - box.lowZ);
}

function useMetres(context: Context, view: Box): void {
  const scale = context.canvas.width / (view.highX - view.lowX);
  context.setTransform(scale, 0, 0, scale, -view.lowX * scale, -view.lowZ * scale);
}

function drawGround(
  context: Context,
  walls: Shape[],
  sites: Site[],
  { light, scale }: Scenery,
): void {
  const ground = pathOf(walls.map((shape) => shape.points));
  context.fillStyle = PAVING;
  context.fill(ground);
  if (scale < SCALE_MIN.details) return;
  if (scale >= SCALE_MIN.cobbles && (cobbles ??= makeCobbles(context))) {
    context.fillStyle = cobbles;
    context.fill(ground);
  }
  apart(context, () => {
    context.clip(ground);
    for (const site of sites) drawArea(context, site, scale);
    context.fillStyle = css([36, 36, 88], 1, light.shadowStrength);
    context.fill(shadowsOf(walls, light));
    pen(context, "rgb(60 44 50 / 10%)", 1.5);
    context.stroke(ground);
  });
  pen(context, "#54393a", 0.28);
  context.stroke(ground);
}

/** Multiplies the picture by the sky's light, with that of the lamps added. */
function drawLight(context: Context, sites: Site[], { light, view }: Scenery): void {
  const { width, height } = context.canvas;
  const map = newCanvas(width * LIGHT_RESOLUTION, height * LIGHT_RESOLUTION);
  useMetres(map, view);
  fillBox(map, grown(view, 100), css(light.ambient));
  map.globalCompositeOperation = "screen";
  map.globalAlpha = light.lamps;
  for (const site of light.lamps > 0 ? sites : []) {
    if (lampReachM(site) > 0) glow(map, site.x, site.z, lampReachM(site));
  }
  context.resetTransform();
  context.globalCompositeOperation = "multiply";
  context.drawImage(map.canvas, 0, 0, width, height);
}

export function drawScenery(context: Context, scenery: Scenery): void {
  const { level, bounds, light, view, scale } = scenery;
  const shapes = level.shapesIn(grown(view, light.shadowLengthM));
  const detailed = scale >= SCALE_MIN.details;
  const sites = detailed
    ? scenery.sites.filter((site) => holds(view, site, site.place.radiusM + lampReachM(site)))
    : [];
  apart(context, () => {
    useMetres(context, view);
    context.lineJoin = context.lineCap = "round";
    fillBox(context, grown(view, 100), OUTSIDE);
    fillBox(context, grown(bounds, 1.6), "#857c72");
    // Buildings that touch the edge of the level have no loop of their own.
    fillBox(context, bounds, PLAIN_ROOF);
    for (const shape of shapes) {
      if (shape.kind === "building") drawBuilding(context, shape, view, light, scale);
    }
    drawGround(
      context,
      shapes.filter((shape) => shape.kind !== "tree"),
      sites,
      scenery,
    );
    for (const site of sites) drawFixture(context, site, light, scale);
    for (const shape of shapes) {
      if (shape.kind === "tree" && detailed) drawTree(context, shape, light);
    }
    drawLight(context, sites, scenery);
  });
}
