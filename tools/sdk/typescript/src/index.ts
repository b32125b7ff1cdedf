export { Client, type ClientOptions, type Loop } from "./client.js";
export { ProtocolError } from "./errors.js";
export type {
  Closing,
  ClientEvents,
  Emit,
  FrameInfo,
  NpcEventInfo,
  SessionEvents,
} from "./events.js";
export type { Body, OpenEvent, Replica } from "./replica.js";
export { RequestError } from "./requests.js";
export { Session, type GameTime, type Pose, type SessionOptions } from "./session.js";
export type { Anchor, Track, Vector } from "./track.js";
export { webSocket, type Dial, type Link, type LinkListener } from "./transport.js";

export { LeaveReason, NpcEventKind, type Place } from "./generated/townsfolk/v1/frame_pb.js";
export {
  RefusalReason,
  type Answer,
  type Density,
  type Explanation,
  type Status,
} from "./generated/townsfolk/v1/request_pb.js";
export { CloseReason, type Welcome } from "./generated/townsfolk/v1/server_pb.js";
