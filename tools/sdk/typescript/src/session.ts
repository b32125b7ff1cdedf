import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";

import { ProtocolError } from "./errors.js";
import type { Closing, Emit, FrameInfo } from "./events.js";
import { Deframer, joinFramed } from "./framing.js";
import { ClientMessageSchema } from "./generated/townsfolk/v1/client_pb.js";
import type { Frame } from "./generated/townsfolk/v1/frame_pb.js";
import {
  ServerMessageSchema,
  type ServerMessage,
  type Welcome,
} from "./generated/townsfolk/v1/server_pb.js";
import { Replica } from "./replica.js";
import { ServerClock } from "./server_clock.js";
import { BLEND_TICKS, type Vector } from "./track.js";

const PROTOCOL_VERSION = 1;
const PING_EVERY_MS = 2000;
// For the server's work on a tick, and for jitter on the way.
const SLACK_TICKS = 2;
// A frame comes at least once a second. With none, bodies halt rather than walk on through walls.
const COAST_S = 1.25;
const DAY_S = 86_400;

export interface SessionOptions {
  /** Only watch: nobody sees, greets or avoids this player. */
  spectator?: boolean;
  /** The budget for frames, if not the server's default. */
  bytesPerSecond?: number;
}

export interface Pose {
  position: Vector;
  /** Metres a second. */
  velocity?: Vector;
  /** From +x towards +z. */
  headingRad?: number;
  /** The view is the square that reaches this far along x and along z. */
  viewRangeM: number;
}

export interface GameTime {
  day: number;
  /** Game seconds since midnight. */
  second: number;
}

type Outgoing = NonNullable<MessageInitShape<typeof ClientMessageSchema>["kind"]>;

/** One connection, with no socket and no timer: the caller carries the bytes and tells the time. */
export class Session {
  readonly replica = new Replica();
  welcome: Welcome | undefined;
  lastFrame: FrameInfo | undefined;
  /** Why the server closed the connection, if it has. */
  closing: Closing | undefined;

  private readonly deframer = new Deframer();
  private readonly clock = new ServerClock();
  private output: Uint8Array[] = [];
  private pose: Pose | undefined;
  private ackDue = false;
  private receiving = false;
  private ended = false;
  private pingedAtMs = -Infinity;
  private calendar = { tick: 0, day: 1, second: 0, speed: 1 };

  constructor(
    private readonly emit: Emit,
    { spectator, bytesPerSecond }: SessionOptions = {},
  ) {
    const hello = { protocolVersion: PROTOCOL_VERSION, spectator, bytesPerSecond };
    this.send({ case: "hello", value: hello });
  }

  /** Takes any piece of the stream. After it throws a ProtocolError, make a new session. */
  receive(bytes: Uint8Array, nowMs: number): void {
    this.deframer.feed(bytes);
    this.receiving = true;
    try {
      for (let payload; !this.ended && (payload = this.deframer.next()); ) {
        this.handle(parse(payload), nowMs);
      }
    } finally {
      this.receiving = false;
      if (this.ended) this.end();
    }
  }

  /** Everything in view leaves: at once, or if a listener calls this, when its message is done. */
  end(): void {
    this.ended = true;
    if (!this.receiving) this.replica.clear(this.emit);
  }

  /** What to write to the server now, with any acknowledgement and ping that is due. */
  takeOutput(nowMs: number): Uint8Array {
    if (this.ackDue && this.lastFrame) {
      this.send({ case: "ack", value: { tick: BigInt(this.lastFrame.tick) } });
    }
    if (this.pose) {
      const { position, velocity, headingRad, viewRangeM } = this.pose;
      const { x, y, z } = position;
      const moving = { velocityX: velocity?.x, velocityY: velocity?.y, velocityZ: velocity?.z };
      this.send({ case: "move", value: { x, y, z, ...moving, headingRad, viewRangeM } });
    }
    if (nowMs - this.pingedAtMs >= PING_EVERY_MS) {
      this.pingedAtMs = nowMs;
      this.send({ case: "ping", value: { clientTimeUs: BigInt(Math.round(nowMs * 1000)) } });
    }
    const bytes = joinFramed(this.output);
    this.output = [];
    this.ackDue = false;
    this.pose = undefined;
    return bytes;
  }

  /** The first call opens the view. Only the last call before takeOutput() is sent. */
  move(pose: Pose): void {
    this.pose = pose;
  }

  send(kind: Outgoing): void {
    this.output.push(toBinary(ClientMessageSchema, create(ClientMessageSchema, { kind })));
  }

  /**
   * The tick to draw, for Track.position(): far enough behind the server that the anchors on both
   * sides of it have come. 0 before the first frame.
   */
  renderTick(nowMs: number): number {
    const { welcome, lastFrame, clock } = this;
    if (!welcome || !lastFrame) return 0;
    const arrivingMs =
      (clock.serverTimeMs(nowMs) ?? lastFrame.serverTimeMs) - clock.roundTripMs / 2;
    const pastFrameS = Math.min((arrivingMs - lastFrame.serverTimeMs) / 1000, COAST_S);
    const behindTicks = welcome.ticksPerFrame + BLEND_TICKS + SLACK_TICKS;
    return lastFrame.tick + pastFrameS * welcome.ticksPerSecond - behindTicks;
  }

  gameTime(tick: number): GameTime {
    const { welcome, calendar } = this;
    if (!welcome) return { day: calendar.day, second: calendar.second };
    const realS = (tick - calendar.tick) / welcome.ticksPerSecond;
    const second = calendar.second + (realS * calendar.speed * DAY_S) / welcome.dayLengthS;
    const days = Math.floor(second / DAY_S);
    return { day: calendar.day + days, second: second - days * DAY_S };
  }

  private handle({ kind }: ServerMessage, nowMs: number): void {
    if (kind.case === "close") {
      this.closing = { reason: kind.value.reason, detail: kind.value.detail };
      return;
    }
    if (kind.case === "welcome" && !this.welcome) {
      if (kind.value.ticksPerSecond === 0 || !(kind.value.dayLengthS > 0)) {
        throw new ProtocolError("a Welcome without a clock");
      }
      this.emit("welcome", (this.welcome = kind.value));
      return;
    }
    if (kind.case === "welcome" || !this.welcome) {
      throw new ProtocolError("no Welcome, or a second one");
    }
    if (kind.case === "frame") this.handleFrame(kind.value, this.welcome);
    if (kind.case === "places") this.emit("places", kind.value.places);
    if (kind.case === "answer") this.emit("answer", kind.value);
    if (kind.case === "pong") {
      const { clientTimeUs, serverTimeUs } = kind.value;
      // The time that was sent was rounded, and may be just after the present.
      const sentMs = Math.min(Number(clientTimeUs) / 1000, nowMs);
      this.clock.addPong(sentMs, Number(serverTimeUs) / 1000, nowMs);
    }
  }

  private handleFrame(frame: Frame, welcome: Welcome): void {
    const tick = Number(frame.tick);
    if (tick <= (this.lastFrame?.tick ?? -1)) {
      throw new ProtocolError("a frame whose time is out of order");
    }
    this.lastFrame = { tick, serverTimeMs: Number(frame.serverTimeMs), waiting: frame.waiting };
    this.ackDue = true;
    if (frame.calendar) {
      const { day, second, speed = 1 } = frame.calendar;
      this.calendar = { tick, day: Number(day), second, speed };
    }
    this.replica.apply(frame, welcome, this.emit);
    this.emit("frame", this.lastFrame);
  }
}

function parse(payload: Uint8Array): ServerMessage {
  try {
    return fromBinary(ServerMessageSchema, payload);
  } catch {
    throw new ProtocolError("a message that cannot be read");
  }
}
