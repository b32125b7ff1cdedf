// One face for the three libraries, so that a test is written once.
// Orders: move X Y Z, greet NPC, talk NPC TEXT, give NPC ITEM, perform 1, queue PLACE,
// sit PLACE [SEAT], quit PLACE, token TOKEN, feed HEX.
// Reports: welcome AVATAR, disconnected REASON DETAIL, answer REFUSAL, leave NPC REASON,
// line NPC TEXT, show PLACE AVATAR, use X Y Z YAW SEAT AHEAD HAS_TURN (before its answer),
// and every 10 ms: draw SECONDS STATE, then NPC X Y Z for each.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

import { AXES, type Axes, type Vector } from "townsfolk-client";

import { PROGRAM } from "../../../tools/bench/viewer/server.js";
import { runInProcess } from "./probe_typescript.js";

export const SDK_FOLDER = join(dirname(PROGRAM), "sdk");
export const STATE = { connecting: 0, live: 1, silent: 2, closed: 3 };

export interface Settings {
  /** 0 for a relayed view. */
  port: number;
  host?: string;
  token?: string;
  tls?: boolean;
  certificate?: string;
}

export interface Driver {
  obey(order: string): void;
  stop(): Promise<void>;
}

export interface Drawing {
  timeS: number;
  state: number;
  /** In the town's axes. */
  npcs: Map<number, Vector>;
}

type Run = (settings: Settings, report: (line: string) => void) => Driver;

const inChild =
  (program: string, ...words: string[]): Run =>
  ({ port, host = "127.0.0.1", token, tls, certificate }, report) => {
    const env = {
      ...process.env,
      PROBE_HOST: host,
      PROBE_PORT: String(port),
      PROBE_TOKEN: token,
      PROBE_TLS: tls ? "1" : undefined,
      PROBE_CERTIFICATE: certificate,
    };
    const child = spawn(program, words, { env, stdio: ["pipe", "pipe", "inherit"] });
    const closed = once(child, "close");
    createInterface(child.stdout).on("line", report);
    return {
      obey: (order) => child.stdin.write(`${order}\n`),
      stop: async () => {
        child.stdin.end();
        await closed;
        if (child.exitCode !== 0) throw new Error(`${program} did not end cleanly`);
      },
    };
  };

/** Each runs in the axes of another engine. */
export const LIBRARIES: { name: string; axes: Axes; run: Run }[] = [
  { name: "C", axes: AXES.unreal, run: inChild(join(SDK_FOLDER, "probe")) },
  { name: "C#", axes: AXES.unity, run: inChild("mono", join(SDK_FOLDER, "Probe.exe")) },
  { name: "TypeScript", axes: AXES.godot, run: runInProcess },
];

export class Probe {
  readonly reports: string[] = [];
  readonly drawings: Drawing[] = [];
  readonly driver: Driver;

  constructor(
    readonly library: (typeof LIBRARIES)[number],
    settings: Settings,
  ) {
    this.driver = library.run(settings, (line) => this.hear(line));
  }

  get latest(): Drawing | undefined {
    return this.drawings.at(-1);
  }

  /** The last spot that it was given, in the town's axes. The seat is -1 in a queue. */
  get placeUse() {
    const line = this.reports.filter((report) => report.startsWith("use ")).at(-1) ?? "";
    const [, x = NaN, y = NaN, z = NaN, yaw = NaN, seat, ahead, hasTurn] = line
      .split(" ")
      .map(Number);
    const { axes } = this.library;
    return {
      ...axes.fromEngine({ x, y, z }),
      headingRad: axes.headingOf(yaw),
      seat,
      ahead,
      hasTurn,
    };
  }

  moveTo(x: number, z: number): void {
    const there = this.library.axes.toEngine({ x, y: 0, z });
    this.driver.obey(`move ${there.x} ${there.y} ${there.z}`);
  }

  /** Gives an order, and the refusal that answers it: 0 for none. */
  async ask(order: string): Promise<number> {
    const from = this.reports.length;
    this.driver.obey(order);
    for (let waits = 0; waits < 3000; waits++) {
      const answer = this.reports.slice(from).find((line) => line.startsWith("answer "));
      if (answer) return Number(answer.split(" ")[1]);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    throw new Error(`${this.library.name} has no answer to ${order}`);
  }

  private hear(line: string): void {
    if (!line.startsWith("draw ")) {
      this.reports.push(line);
      return;
    }
    const [, timeS = 0, state = 0, ...rest] = line.split(" ").map(Number);
    const npcs = new Map<number, Vector>();
    for (let at = 0; at < rest.length; at += 4) {
      const [id = 0, x = 0, y = 0, z = 0] = rest.slice(at, at + 4);
      npcs.set(id, this.library.axes.fromEngine({ x, y, z }));
    }
    this.drawings.push({ timeS, state, npcs });
  }
}
