// Little people, each painted once for a size and then copied.
import { newCanvas } from "../dom.js";
import { TURN } from "../geometry.js";
import { pick } from "../palette.js";
import { disc, pen, type Context } from "./paint.js";

const INK = "#26202e";
const TROUSERS = "#4a4258";
const WOOD = "#b9793c";
const SKINS = ["#f6d3b0", "#e2ae80", "#b57a50", "#f0c39a", "#86573a"] as const;
const HAIRS = [
  "#33262a",
  "#6b4226",
  "#22202a",
  "#d9b25f",
  "#2c2226",
  "#a34e2b",
  "#c9c9cf",
] as const;
// Tints over the clothes, so that NPCs of one role look alike but not identical.
const SHADES = ["#0000", "#ffffff38", "#10204038", "#0000", "#ffffff20", "#10204020"] as const;
const LOOKS = 7;
// The picture's box, and where the feet are in it, in the figure's own metres.
const BOX = { width: 1.7, height: 2.25, feetY: 1.95 };
const SIZE_STEP = 1.15;
// How much lower a seated figure's body is.
const SEATED_DROP = 0.22;

// How far each foot is lifted, and where each hand is.
const POSES = {
  stand: [0, 0, -0.36, -0.55, 0.36, -0.55],
  leftStep: [0.16, 0, -0.36, -0.48, 0.34, -0.68],
  rightStep: [0, 0.16, -0.34, -0.68, 0.36, -0.48],
  leftUp: [0, 0.2, -0.58, -1.5, 0.62, -0.85],
  rightUp: [0.2, 0, -0.62, -0.85, 0.58, -1.5],
  wave: [0, 0, -0.36, -0.55, 0.56, -1.45],
  reach: [0, 0, -0.36, -0.55, 0.66, -1.1],
  cheer: [0, 0, -0.52, -1.45, 0.52, -1.45],
} as const;
export type Posture = keyof typeof POSES;

/** Two postures to take in turn, for the animations of the built-in templates. */
export const GESTURES = new Map<string, [Posture, Posture]>([
  ["dance", ["leftUp", "rightUp"]],
  ["applaud", ["cheer", "stand"]],
  ["wave", ["wave", "reach"]],
  ["wave_warmly", ["wave", "cheer"]],
  ["talk", ["reach", "stand"]],
  ["beckon", ["wave", "reach"]],
  ["arrange_goods", ["reach", "stand"]],
]);
export const WALK: [Posture, Posture] = ["leftStep", "rightStep"];

function limbs(context: Context, colour: string, ends: [number, number, number, number][]): void {
  context.beginPath();
  for (const [fromX, fromY, toX, toY] of ends) {
    context.moveTo(fromX, fromY);
    context.lineTo(toX, toY);
  }
  pen(context, INK, 0.24);
  context.stroke();
  pen(context, colour, 0.13);
  context.stroke();
}

function paintStoolAndLegs(context: Context, facing: number): void {
  pen(context, INK, 0.07);
  context.beginPath();
  context.roundRect(-0.48, -0.32, 0.96, 0.36, 0.08);
  context.fillStyle = WOOD;
  context.fill();
  context.stroke();
  if (facing === 3) return;
  const kneeX = (1 - facing) * 0.4;
  for (const side of [-0.12, 0.12]) {
    limbs(context, TROUSERS, [
      [side, -0.2, side + kneeX, -0.2],
      [side + kneeX, -0.2, side + kneeX, 0.1],
    ]);
  }
}

/** `facing` counts quarter turns from +x: right, towards the reader, left, away. */
function paintFigure(
  context: Context,
  colour: string,
  look: number,
  posture: Posture,
  facing: number,
  seated: boolean,
): void {
  const [leftLift, rightLift, leftX, leftY, rightX, rightY] = POSES[posture];
  context.lineCap = context.lineJoin = "round";
  context.beginPath();
  context.ellipse(0, 0.02, 0.44, 0.19, 0, 0, TURN);
  context.fillStyle = "rgb(20 16 40 / 30%)";
  context.fill();
  if (seated) {
    paintStoolAndLegs(context, facing);
    context.translate(0, SEATED_DROP);
  } else {
    limbs(context, TROUSERS, [
      [-0.12, -0.45, -0.12, -0.06 - leftLift],
      [0.12, -0.45, 0.12, -0.06 - rightLift],
    ]);
  }
  limbs(context, colour, [
    [-0.2, -0.95, leftX, leftY],
    [0.2, -0.95, rightX, rightY],
  ]);

  pen(context, INK, 0.07);
  context.beginPath();
  context.roundRect(-0.29, -1.12, 0.58, 0.78, [0.26, 0.26, 0.1, 0.1]);
  context.fillStyle = colour;
  context.fill();
  context.fillStyle = pick(SHADES, look);
  context.fill();
  context.stroke();

  disc(context, 0, -1.36, 0.3, pick(HAIRS, look));
  context.stroke();
  if (facing === 3) return;
  const faceX = (1 - facing) * 0.08;
  disc(context, faceX, -1.3, 0.22, pick(SKINS, look));
  for (const side of [-0.085, 0.085]) disc(context, faceX * 1.5 + side, -1.31, 0.035, INK);
}

export class Figures {
  private readonly pictures = new Map<string, HTMLCanvasElement>();
  private paintedUnit = 0;
  private unit = 0;

  /** `unit` is the CSS pixels to one of a figure's metres. */
  resize(unit: number): void {
    this.unit = unit;
    const wanted =
      SIZE_STEP ** Math.ceil(Math.log(unit * devicePixelRatio * 1.3) / Math.log(SIZE_STEP));
    if (wanted !== this.paintedUnit) this.pictures.clear();
    this.paintedUnit = wanted;
  }

  draw(
    context: Context,
    x: number,
    y: number,
    colour: string,
    seed: number,
    posture: Posture,
    headingRad: number,
    seated = false,
  ): void {
    const facing = Math.round((headingRad / TURN) * 4) & 3;
    const key = `${colour}${posture}${seated ? "seated" : ""}${(seed % LOOKS) * 4 + facing}`;
    let picture = this.pictures.get(key);
    if (!picture) {
      const fresh = newCanvas(BOX.width * this.paintedUnit, BOX.height * this.paintedUnit);
      fresh.scale(fresh.canvas.width / BOX.width, fresh.canvas.height / BOX.height);
      fresh.translate(BOX.width / 2, BOX.feetY);
      paintFigure(fresh, colour, seed % LOOKS, posture, facing, seated);
      this.pictures.set(key, (picture = fresh.canvas));
    }
    const { unit } = this;
    context.drawImage(
      picture,
      x - (BOX.width / 2) * unit,
      y - BOX.feetY * unit,
      BOX.width * unit,
      BOX.height * unit,
    );
  }
}
