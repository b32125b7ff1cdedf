import type { FrameInfo } from "./events.js";
import type { Welcome } from "./generated/townsfolk/v1/server_pb.js";
import { BLEND_TICKS } from "./track.js";

const FRAMES_KEPT = 32;
// How much longer than the fastest recent frame a frame may take, and still be in time.
const SLACK_TICKS = { least: 2, most: 8 };
// A frame comes at least once a second. If none comes, bodies stop, so that they do not walk
// through walls.
const COAST_S = 1.25;
const CATCH_UP_TICKS_MAX = 10;

/** Chooses the tick to draw, from the frames' arrival times. docs/protocol.md gives the rule. */
export class Playout {
  /** The last that was given out. */
  tick = -Infinity;
  private drawnAtMs = -Infinity;
  private frame: FrameInfo | undefined;
  private arrivedAtMs = NaN;
  // Each value is a frame's transit time, plus the unknown offset between the two clocks.
  private readonly transitsMs: number[] = [];

  add(frame: FrameInfo, nowMs: number): void {
    // Frames that are read in one call were delayed by the game, and not by the network.
    if (nowMs === this.arrivedAtMs) this.transitsMs.pop();
    if (this.transitsMs.push(nowMs - frame.serverTimeMs) > FRAMES_KEPT) this.transitsMs.shift();
    this.arrivedAtMs = nowMs;
    this.frame = frame;
  }

  advance({ ticksPerSecond, ticksPerFrame }: Welcome, nowMs: number): number {
    const { frame, transitsMs } = this;
    if (!frame) return 0;
    if (!(nowMs > this.drawnAtMs)) return this.tick;
    const ticks = (ms: number): number => (ms * ticksPerSecond) / 1000;
    const quickestMs = Math.min(...transitsMs);
    const spread = ticks(Math.max(...transitsMs) - quickestMs);
    const slack = Math.min(Math.max(spread, SLACK_TICKS.least), SLACK_TICKS.most);
    const settled = frame.tick - ticksPerFrame - BLEND_TICKS;
    const aim = settled + ticks(nowMs - quickestMs - frame.serverTimeMs) - slack;

    let tick = aim;
    if (this.tick !== -Infinity) {
      const elapsedMs = nowMs - this.drawnAtMs;
      const steady = this.tick + ticks(elapsedMs);
      const eased = steady + (aim - steady) * Math.min(elapsedMs / 1000, 1);
      if (aim - steady <= CATCH_UP_TICKS_MAX) tick = Math.max(eased, this.tick);
    }
    this.drawnAtMs = nowMs;
    return (this.tick = Math.min(tick, settled + COAST_S * ticksPerSecond - SLACK_TICKS.least));
  }
}
