import { Emitter } from "./emitter.js";
import { ProtocolError } from "./errors.js";
import type { ClientEvents, Closing, Emit } from "./events.js";
import type { Density, Explanation, Status } from "./generated/townsfolk/v1/request_pb.js";
import { CloseReason, type Welcome } from "./generated/townsfolk/v1/server_pb.js";
import type { Replica } from "./replica.js";
import { Requests, type AnswerCase, type AnswerOf, type RequestKind } from "./requests.js";
import { Session, type GameTime, type Pose, type SessionOptions } from "./session.js";
import type { Dial, Link } from "./transport.js";

const BEAT_MS = 100;
// Counted in beats, so that a page that was frozen does not wake to find its link dead.
const SILENT_BEATS_MAX = 80;
const RETRY_MS = { first: 100, most: 3000 };
const NAME_LENGTH_MAX = 1024;
// These are the caller's mistakes, which the next connection would repeat.
const FINAL_REASONS = [
  CloseReason.WRONG_VERSION,
  CloseReason.MALFORMED,
  CloseReason.OVERSIZED,
  CloseReason.BAD_VALUE,
  CloseReason.NOT_ALLOWED,
];

export interface ClientOptions extends SessionOptions {
  /** True unless given. */
  reconnect?: boolean;
}

/** A closed loop of walls, in metres. */
export type Loop = { x: number; z: number }[];

/** The world may have shrunk while the client was away, and a pose outside it is refused. */
function within({ low, high }: Welcome, pose: Pose): Pose {
  if (!low || !high) return pose;
  const clamped = (axis: "x" | "z"): number =>
    Math.min(Math.max(pose.position[axis], low[axis]), high[axis]);
  return { ...pose, position: { x: clamped("x"), y: pose.position.y, z: clamped("z") } };
}

/** A connection to a town that mends itself. Times are those of performance.now(). */
export class Client extends Emitter<ClientEvents> {
  private readonly requests = new Requests();
  private readonly beat: ReturnType<typeof setInterval>;
  private readonly forward: Emit = (name, ...values) => {
    this.emit(name, ...values);
  };
  private session: Session;
  private link: Link | undefined;
  private open = false;
  private closed = false;
  private pose: Pose | undefined;
  private silentBeats = 0;
  private retryMs = RETRY_MS.first;
  private retry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly dial: Dial,
    private readonly options: ClientOptions = {},
  ) {
    super();
    this.session = new Session(this.forward, options);
    this.on("welcome", (welcome) => {
      this.retryMs = RETRY_MS.first;
      if (this.pose) this.session.move(within(welcome, this.pose));
    });
    this.on("answer", (answer) => {
      this.requests.settle(answer);
    });
    this.connect();
    this.beat = setInterval(() => {
      if (this.link && ++this.silentBeats > SILENT_BEATS_MAX) this.drop("the server fell silent");
      this.flush();
    }, BEAT_MS);
  }

  /** Undefined while there is no connection. */
  get welcome(): Welcome | undefined {
    return this.session.welcome;
  }
  /** Each connection has a new one. */
  get replica(): Replica {
    return this.session.replica;
  }
  /** The tick to draw, for Track.position(). 0 before a connection's first frame. */
  renderTick(nowMs = performance.now()): number {
    return this.session.renderTick(nowMs);
  }
  gameTime(tick = this.renderTick()): GameTime {
    return this.session.gameTime(tick);
  }

  /** The first call opens the view. Call it as often as you like: the latest is sent. */
  move(pose: Pose): void {
    this.pose = pose;
    if (this.welcome) this.session.move(pose);
  }

  /** The page comes as the event `places`. A request replaces one that is not yet answered. */
  requestPlaces(first: number, count: number): void {
    this.session.send({ case: "placesRequest", value: { first, count } });
  }

  /** The walls round the walkable ground. The non-zero rule fills the ground. */
  async outline(): Promise<Loop[]> {
    const loops: Loop[] = [];
    let loop: Loop = [];
    for (let firstPoint = 0; ; ) {
      const page = await this.ask({ case: "outline", value: { firstPoint } }, "outline");
      const lastRows = new Set(page.lastRows);
      for (const [row, xCm] of page.xCm.entries()) {
        loop.push({ x: xCm / 100, z: (page.zCm[row] ?? 0) / 100 });
        if (!lastRows.has(row)) continue;
        loops.push(loop);
        loop = [];
      }
      firstPoint += page.xCm.length;
      if (firstPoint >= page.pointCount || page.xCm.length === 0) return loops;
    }
  }
  density(): Promise<Density> {
    return this.ask({ case: "density", value: {} }, "density");
  }

  // The server refuses the rest unless the client is on its own machine.

  status(): Promise<Status> {
    return this.ask({ case: "status", value: {} }, "status");
  }
  /** By name or id. */
  explain(npc: string | number): Promise<Explanation> {
    const value = { npc: String(npc).slice(0, NAME_LENGTH_MAX) };
    return this.ask({ case: "explain", value }, "explanation");
  }
  async setPace(pace: { paused?: boolean; speed?: number }): Promise<void> {
    await this.ask({ case: "setPace", value: pace }, "done");
  }
  /** Pauses the town, and runs so many of its ticks. */
  async step(ticks = 1): Promise<void> {
    await this.ask({ case: "step", value: { ticks } }, "done");
  }
  /** Such as "06:30" or "sunset-30min", today unless a day is given. */
  async setClock(timeOfDay: string, day?: number): Promise<void> {
    const value = {
      timeOfDay: timeOfDay.slice(0, NAME_LENGTH_MAX),
      day: day === undefined ? undefined : BigInt(day),
    };
    await this.ask({ case: "setClock", value }, "done");
  }

  /** Hangs up for good. */
  close(): void {
    this.closed = true;
    this.drop("the client was closed");
  }

  private async ask<Case extends AnswerCase>(
    kind: RequestKind,
    expected: Case,
  ): Promise<AnswerOf<Case>> {
    const answer = this.requests.ask(kind, expected);
    if (this.closed) this.requests.failAll("the client was closed");
    this.flush();
    return answer;
  }

  private connect(): void {
    // A link that was dropped may still have things to say.
    const current = (): boolean => this.link === link;
    const link = this.dial({
      opened: () => {
        if (!current()) return;
        this.open = true;
        this.flush();
      },
      received: (bytes) => {
        if (current()) this.receive(bytes);
      },
      ended: (detail) => {
        if (current()) this.drop(detail);
      },
    });
    this.link = link;
    this.silentBeats = 0;
  }

  private receive(bytes: Uint8Array): void {
    this.silentBeats = 0;
    const { session } = this;
    try {
      session.receive(bytes, performance.now());
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      if (session === this.session) this.drop(error.message);
      return;
    }
    if (session.closing && session === this.session) this.drop(session.closing.detail);
    // A hidden page's timers all but stop, so acknowledgements cannot wait for the beat.
    this.flush();
  }

  private flush(): void {
    if (!this.open) return;
    for (const request of this.requests.release()) {
      try {
        this.session.send({ case: "request", value: request });
      } catch (error) {
        this.requests.fail(request.requestId, error);
      }
    }
    const bytes = this.session.takeOutput(performance.now());
    if (bytes.length > 0) this.link?.send(bytes);
  }

  private drop(detail: string): void {
    const { link, session } = this;
    const closing: Closing = session.closing ?? { reason: CloseReason.UNSPECIFIED, detail };
    this.closed ||= this.options.reconnect === false || FINAL_REASONS.includes(closing.reason);
    this.link = undefined;
    this.open = false;
    link?.close();
    this.session = new Session(this.forward, this.options);
    clearTimeout(this.retry);
    if (this.closed) clearInterval(this.beat);
    else this.retryLater();
    this.requests.failAll(detail);
    session.end();
    if (link) this.emit("disconnect", closing, !this.closed);
  }

  private retryLater(): void {
    // At random, so that a restarted server does not meet all of its clients at once.
    const waitMs = this.retryMs * (0.5 + Math.random() / 2);
    this.retryMs = Math.min(this.retryMs * 2, RETRY_MS.most);
    this.retry = setTimeout(() => {
      this.connect();
    }, waitMs);
  }
}
