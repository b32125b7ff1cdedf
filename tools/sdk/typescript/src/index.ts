export { AXES, type Axes } from "./axes.js";
export { Client, type Loop } from "./client.js";
export type { ClientOptions } from "./connection.js";
export { Director, type DirectorOptions } from "./director.js";
export { ProtocolError } from "./errors.js";
export type {
  Closing,
  ClientEvents,
  Emit,
  FrameInfo,
  NpcEventInfo,
  PropertyChange,
  SessionEvents,
} from "./events.js";
export type { Hold } from "./hold.js";
export type { Pose } from "./pose.js";
export { RelayedView } from "./relayed_view.js";
export type { Body, OpenEvent, PropertyValue, Replica } from "./replica.js";
export { RequestError, type OrderKind, type OrderOf } from "./requests.js";
export { Session, type GameTime, type SessionOptions } from "./session.js";
export type { Anchor, Track, Vector } from "./track.js";
export { webSocket, type Dial, type Link, type LinkListener } from "./transport.js";
export type { View } from "./view.js";

export {
  EnterReason,
  LeaveReason,
  NpcEventKind,
  type Place,
} from "./generated/townsfolk/v1/frame_pb.js";
export * from "./generated/townsfolk/v1/goals_pb.js";
export * from "./generated/townsfolk/v1/life_pb.js";
export * from "./generated/townsfolk/v1/mind_pb.js";
export {
  InteractionKind,
  type PlaceUse,
  type Whereabouts,
} from "./generated/townsfolk/v1/order_pb.js";
export {
  RefusalReason,
  type Answer,
  type Density,
  type Done,
  type Explanation,
  type Status,
} from "./generated/townsfolk/v1/request_pb.js";
export { ClientRole } from "./generated/townsfolk/v1/role_pb.js";
export {
  CloseReason,
  PropertyScope,
  PropertyType,
  type PropertyInfo,
  type Welcome,
} from "./generated/townsfolk/v1/server_pb.js";
