import { clamp } from "./geometry.js";
import { ramp, type Rgb } from "./palette.js";
import { DAY_S } from "./text.js";

export interface Sun {
  sunriseS: number;
  sunsetS: number;
}

export interface Daylight {
  /** What the town's colours are multiplied by. */
  ambient: Rgb;
  /** From 0 by day to 1 by night. */
  lamps: number;
  /** A unit vector along the ground. */
  towardsSun: { x: number; z: number };
  shadowLengthM: number;
  shadowStrength: number;
}

/** The sun rises at +x, and passes +z at noon. */
export function daylightAt(second: number, { sunriseS, sunsetS }: Sun): Daylight {
  const sinceRiseS = (second - sunriseS + DAY_S) % DAY_S;
  const dayS = (sunsetS - sunriseS + DAY_S) % DAY_S || DAY_S;
  const isDay = sinceRiseS <= dayS;
  // To the nearer of sunrise and sunset, and negative by night.
  const hours =
    (isDay
      ? Math.min(sinceRiseS, dayS - sinceRiseS)
      : -Math.min(sinceRiseS - dayS, DAY_S - sinceRiseS)) / 3600;
  const passed = isDay ? sinceRiseS / dayS : (DAY_S - sinceRiseS) / (DAY_S - dayS);
  const angle = Math.PI * (0.12 + 0.76 * passed);
  return {
    ambient: ramp(
      [
        [-1.3, [64, 78, 132]],
        [-0.5, [92, 94, 152]],
        [0, [136, 120, 166]],
        [0.3, [184, 152, 170]],
        [0.8, [248, 214, 188]],
        [2, [255, 244, 228]],
        [4, [255, 255, 255]],
      ],
      hours,
    ),
    lamps: clamp((0.8 - hours) / 0.7, 0, 1),
    towardsSun: { x: Math.cos(angle), z: Math.sin(angle) },
    shadowLengthM: isDay ? clamp(10 / (1 + hours * 0.6), 2.2, 8) : 8 / (1 - hours),
    shadowStrength: clamp(0.26 + hours * 0.2, 0.12, 0.3),
  };
}
