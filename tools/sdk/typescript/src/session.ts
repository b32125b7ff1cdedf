import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";

import { ProtocolError } from "./errors.js";
import type { Closing, Emit, FrameInfo } from "./events.js";
import { Deframer, joinFramed } from "./framing.js";
import { ClientMessageSchema } from "./generated/townsfolk/v1/client_pb.js";
import type { Frame } from "./generated/townsfolk/v1/frame_pb.js";
import { ClientRole } from "./generated/townsfolk/v1/role_pb.js";
import {
  ServerMessageSchema,
  type ServerMessage,
  type Welcome,
} from "./generated/townsfolk/v1/server_pb.js";
import { Playout } from "./playout.js";
import type { Pose } from "./pose.js";
import { Replica } from "./replica.js";

const PROTOCOL_VERSION = 1;
const PING_EVERY_MS = 2000;
const MESSAGE_BYTES_MAX = { director: 64_000, others: 4096 };
const DAY_S = 86_400;

export interface SessionOptions {
  /** Only watch: nobody sees, greets or avoids this player. */
  spectator?: boolean;
  /** The budget for frames, if not the server's default. */
  bytesPerSecond?: number;
  /** A server that has no key needs none. */
  token?: string;
  /** To have less than the token or the address allows. */
  role?: ClientRole;
  /** A random number other than 0, with which unanswered requests outlive a connection. */
  resumeKey?: bigint;
  /** When the world is reloaded, get another `welcome` rather than connect again. */
  stayOnReload?: boolean;
  /** The bytes come by way of a game server: skip what comes before a Welcome. */
  relayed?: boolean;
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
  /** It may be set until the first takeOutput(). */
  token: string | undefined;

  private readonly deframer = new Deframer();
  private playout = new Playout();
  private output: Uint8Array[] = [];
  private pose: Pose | undefined;
  private saidHello = false;
  private tickToAck: number | undefined;
  private receiving = false;
  private ended = false;
  private pingedAtMs = -Infinity;
  private calendar = { tick: 0, day: 1, second: 0, speed: 1 };

  constructor(
    private readonly emit: Emit,
    private readonly options: SessionOptions = {},
  ) {
    this.token = options.token;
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
    if (!this.saidHello) this.output.unshift(this.hello());
    this.saidHello = true;
    if (this.tickToAck !== undefined) {
      this.send({ case: "ack", value: { tick: BigInt(this.tickToAck) } });
    }
    this.sendPose();
    if (nowMs - this.pingedAtMs >= PING_EVERY_MS) {
      this.pingedAtMs = nowMs;
      this.send({ case: "ping", value: { clientTimeUs: BigInt(Math.round(nowMs * 1000)) } });
    }
    const bytes = joinFramed(this.output);
    this.output = [];
    this.tickToAck = undefined;
    return bytes;
  }

  /** The first call opens the view. Only the last call before takeOutput() is sent. */
  move(pose: Pose): void {
    this.pose = pose;
  }

  /** Throws a RangeError on a message that is too long for the server. */
  send(kind: Outgoing): void {
    // The server checks an order against the last position that the player sent.
    if (kind.case === "request") this.sendPose();
    const bytes = encode(kind);
    const limit =
      MESSAGE_BYTES_MAX[this.welcome?.role === ClientRole.DIRECTOR ? "director" : "others"];
    if (bytes.length > limit) throw new RangeError(`a message may have at most ${limit} bytes`);
    this.output.push(bytes);
  }

  /**
   * The tick to draw, for Track.position(): far enough behind the server that the anchors on both
   * sides of it have come. It never goes back. 0 before the first frame.
   */
  renderTick(nowMs: number): number {
    return this.welcome ? this.playout.advance(this.welcome, nowMs) : 0;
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
    if (kind.case === "welcome") {
      this.handleWelcome(kind.value);
      return;
    }
    if (!this.welcome) {
      if (this.options.relayed) return;
      throw new ProtocolError("no Welcome");
    }
    if (kind.case === "frame") this.handleFrame(kind.value, this.welcome, nowMs);
    if (kind.case === "places") this.emit("places", kind.value.places);
    if (kind.case === "answer") this.emit("answer", kind.value);
    if (kind.case === "relay") {
      this.tickToAck = Number(kind.value.tick);
      this.emit("relay", kind.value);
    }
  }

  private hello(): Uint8Array {
    const { spectator, bytesPerSecond, role, resumeKey, stayOnReload } = this.options;
    const wishes = { spectator, bytesPerSecond, role, resumeKey, stayOnReload };
    const value = { protocolVersion: PROTOCOL_VERSION, token: this.token?.trim(), ...wishes };
    return encode({ case: "hello", value });
  }

  private sendPose(): void {
    if (!this.pose) return;
    const { position, velocity, headingRad, viewRangeM } = this.pose;
    const { x, y, z } = position;
    const moving = { velocityX: velocity?.x, velocityY: velocity?.y, velocityZ: velocity?.z };
    this.pose = undefined;
    this.send({ case: "move", value: { x, y, z, ...moving, headingRad, viewRangeM } });
  }

  private handleWelcome(welcome: Welcome): void {
    if (welcome.ticksPerSecond === 0 || !(welcome.dayLengthS > 0)) {
      throw new ProtocolError("a Welcome without a clock");
    }
    this.replica.clear(this.emit);
    if (this.ended) return;
    this.lastFrame = undefined;
    this.playout = new Playout();
    this.emit("welcome", (this.welcome = welcome));
  }

  private handleFrame(frame: Frame, welcome: Welcome, nowMs: number): void {
    const tick = Number(frame.tick);
    if (tick <= (this.lastFrame?.tick ?? -1)) {
      throw new ProtocolError("a frame whose time is out of order");
    }
    this.lastFrame = { tick, serverTimeMs: Number(frame.serverTimeMs), waiting: frame.waiting };
    this.tickToAck = tick;
    this.playout.add(this.lastFrame, nowMs);
    if (frame.calendar) {
      const { day, second, speed = 1 } = frame.calendar;
      this.calendar = { tick, day: Number(day), second, speed };
    }
    this.replica.apply(frame, welcome, this.playout.tick, this.emit);
    this.emit("frame", this.lastFrame);
  }
}

function encode(kind: Outgoing): Uint8Array {
  return toBinary(ClientMessageSchema, create(ClientMessageSchema, { kind }));
}

function parse(payload: Uint8Array): ServerMessage {
  try {
    return fromBinary(ServerMessageSchema, payload);
  } catch {
    throw new ProtocolError("a message that cannot be read");
  }
}
