// Water, air and grazing, with the food on them and their spawning sites.
import type { Census, Census_Habitat, Census_Site } from "townsfolk-client";

import type { Camera } from "../camera.js";
import { newCanvas } from "../dom.js";
import { noise, TURN } from "../geometry.js";
import { css, type Rgb } from "../palette.js";
import { apart, disc, pen, type Context } from "./paint.js";

const WATER: Rgb = [38, 112, 158];
const CHANNEL_M = 4;
const CLUMPS = 14;
const SITE_COLOURS = new Map<string, Rgb>([
  ["plants", [46, 150, 84]],
  ["stones", [140, 140, 150]],
  ["shells", [240, 216, 200]],
  ["bottom", [176, 150, 104]],
]);

const foodPictures = new WeakMap<Census_Habitat, HTMLCanvasElement>();

/** A pixel to a tile, which the canvas then smooths. */
function foodPicture(habitat: Census_Habitat): HTMLCanvasElement {
  const known = foodPictures.get(habitat);
  if (known) return known;
  const { tileColumns, tileFullness } = habitat;
  const picture = newCanvas(tileColumns, tileFullness.length / tileColumns);
  for (const [tile, fullness] of tileFullness.entries()) {
    picture.fillStyle = css([96, 204, 120], 1, fullness / 255);
    picture.fillRect(tile % tileColumns, Math.floor(tile / tileColumns), 1, 1);
  }
  foodPictures.set(habitat, picture.canvas);
  return picture.canvas;
}

function boxOf({ low, high }: Census_Habitat): [number, number, number, number] {
  if (!low || !high) return [0, 0, 0, 0];
  return [low.x, low.z, high.x - low.x, high.z - low.z];
}

function middleOf(habitat: Census_Habitat): [number, number] {
  const [x, z, width, depth] = boxOf(habitat);
  return [x + width / 2, z + depth / 2];
}

function outlineOf(habitat: Census_Habitat): Path2D {
  const path = new Path2D();
  const box = boxOf(habitat);
  if (habitat.round) path.arc(...middleOf(habitat), box[2] / 2, 0, TURN);
  else path.roundRect(...box, 0.3);
  return path;
}

function drawSite(context: Context, site: Census_Site, brightness: number): void {
  const { position, radiusM, kind, clutches } = site;
  const colour = SITE_COLOURS.get(kind);
  if (!position || !colour) return;
  const scatter = (index: number, reach: number): [number, number] => {
    const [angle, share] = [index * 2.4, Math.sqrt(noise(index, Math.round(position.x)))];
    return [
      position.x + Math.cos(angle) * share * reach * radiusM,
      position.z + Math.sin(angle) * share * reach * radiusM,
    ];
  };
  for (let clump = 0; clump < CLUMPS; clump++) {
    const shade = brightness * (0.75 + 0.4 * noise(clump, 1));
    disc(context, ...scatter(clump, 0.75), Math.min(0.26 * radiusM, 1.2), css(colour, shade, 0.85));
  }
  for (let clutch = 0; clutch < Math.min(clutches, CLUMPS); clutch++) {
    disc(context, ...scatter(CLUMPS + clutch, 0.6), 0.14, "#fff3c4");
  }
}

function drawHabitat(
  context: Context,
  habitat: Census_Habitat,
  scale: number,
  brightness: number,
): void {
  const outline = outlineOf(habitat);
  apart(context, () => {
    if (habitat.medium === "water") {
      context.fillStyle = css(WATER, brightness);
      context.fill(outline);
    } else {
      pen(context, "rgb(255 255 255 / 45%)", 1.2 / scale);
      context.setLineDash([6 / scale, 6 / scale]);
      context.stroke(outline);
    }
    context.clip(outline);
    context.globalAlpha = (habitat.medium === "air" ? 0.04 : 0.38) * brightness;
    context.drawImage(foodPicture(habitat), ...boxOf(habitat));
  });
  for (const site of habitat.sites) drawSite(context, site, brightness);
}

/** `brightness` is the daylight's, from 0 to 1. */
export function drawHabitats(
  context: Context,
  camera: Camera,
  { habitats }: Census,
  brightness: number,
): void {
  apart(context, () => {
    context.transform(camera.scale, 0, 0, camera.scale, camera.screenX(0), camera.screenY(0));
    const waters = habitats.filter(({ medium }) => medium === "water");
    // All banks are drawn first, so that no bank covers the mouth of a channel.
    for (const [colour, widerM] of [
      [css([214, 196, 150], brightness), 1.2],
      [css(WATER, brightness), 0],
    ] as const) {
      for (const habitat of waters) {
        pen(context, colour, widerM);
        if (widerM > 0) context.stroke(outlineOf(habitat));
        for (const other of habitat.links.flatMap((index) => habitats[index] ?? [])) {
          pen(context, colour, CHANNEL_M + widerM);
          context.beginPath();
          context.moveTo(...middleOf(habitat));
          context.lineTo(...middleOf(other));
          context.stroke();
        }
      }
    }
    for (const habitat of [...waters, ...habitats.filter((each) => !waters.includes(each))]) {
      drawHabitat(context, habitat, camera.scale, brightness);
    }
  });
}
