import type { Relay } from "./generated/townsfolk/v1/director_pb.js";
import type { LeaveReason, NpcEventKind, Place } from "./generated/townsfolk/v1/frame_pb.js";
import type { Answer } from "./generated/townsfolk/v1/request_pb.js";
import type { CloseReason, Welcome } from "./generated/townsfolk/v1/server_pb.js";
import type { Body, OpenEvent, PropertyValue } from "./replica.js";
import type { RequestError } from "./requests.js";

export interface FrameInfo {
  tick: number;
  /** When that tick was due, on the server's clock. */
  serverTimeMs: number;
  /**
   * The number of objects whose changes the byte budget held back. 0 means that the view is whole.
   */
  waiting: number;
}

/** Something that an NPC in view does once. */
export interface NpcEventInfo {
  kind: NpcEventKind;
  npc: Body;
  /** Who is greeted or spoken to, or 0. */
  avatarId: number;
  text: string;
}

export interface PropertyChange {
  /** Undefined for a property of the world. */
  body: Body | undefined;
  name: string;
  /** Undefined if the property has become unset. */
  value: PropertyValue | undefined;
}

export interface Closing {
  /** UNSPECIFIED unless the server gave one. */
  reason: CloseReason;
  detail: string;
}

/** The arguments of each event. */
export interface SessionEvents {
  welcome: [welcome: Welcome];
  enter: [body: Body];
  leave: [body: Body, reason: LeaveReason];
  /** Its activity or its animation has changed. */
  doing: [npc: Body];
  /** Its emotion, intensity or expression has changed. */
  feeling: [npc: Body];
  /** A property has changed. There is no event for the values that a body enters with. */
  property: [change: PropertyChange];
  npcEvent: [event: NpcEventInfo];
  eventEnter: [event: OpenEvent];
  eventLeave: [event: OpenEvent, reason: LeaveReason];
  /** After all that the frame held. */
  frame: [frame: FrameInfo];
  places: [places: Place[]];
  answer: [answer: Answer];
  relay: [relay: Relay];
}

export interface ClientEvents extends SessionEvents {
  /** A connection or a connection attempt has ended. All that was in view has left. */
  disconnect: [closing: Closing, willRetry: boolean];
  /** The server refused a request that has no promise: a renewal, a placement or a view. */
  refusal: [error: RequestError];
}

export type Emit = <Name extends keyof SessionEvents>(
  name: Name,
  ...values: SessionEvents[Name]
) => void;
