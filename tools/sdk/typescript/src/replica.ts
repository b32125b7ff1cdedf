import { ProtocolError } from "./errors.js";
import type { Emit, PropertyChange } from "./events.js";
import {
  EnterReason,
  LeaveReason,
  NpcEventKind,
  type Doings,
  type Feelings,
  type Frame,
  type Leaves,
  type NpcEnter,
  type Place,
  type PropertyUpdate,
} from "./generated/townsfolk/v1/frame_pb.js";
import type { Welcome } from "./generated/townsfolk/v1/server_pb.js";
import { decodeMotions } from "./motions.js";
import { Track, type Anchor } from "./track.js";

/** An integer property is a bigint, and a number property is a number. */
export type PropertyValue = boolean | bigint | number | string;

/** An NPC or another player, in view. It is the same object until it leaves. */
export interface Body {
  /** NPCs and avatars are numbered apart. */
  readonly kind: "npc" | "avatar";
  readonly id: number;
  readonly track: Track;
  /** The fields below are for NPCs only. The empty name means none. */
  readonly name: string;
  readonly role: string;
  readonly appearanceSeed: number;
  /** UNSPECIFIED if it only came into view. */
  readonly enterReason: EnterReason;
  /** A creature's length when it is grown. 0 for a person. */
  readonly lengthM: number;
  activity: string;
  animation: string;
  activityStartTick: number;
  emotion: string;
  /** The emotion's, from 0 to 1. */
  intensity: number;
  expression: string;
  /** The properties that are set, by name. */
  readonly properties: Map<string, PropertyValue>;
}

/** An event at a place, such as a show, that is open and in view. */
export interface OpenEvent {
  readonly place: Place;
  /** Undefined where a player performs, or nobody. */
  readonly performerNpcId: number | undefined;
  /** The player who performs, or 0. */
  readonly performerAvatarId: number;
  readonly activity: string;
  readonly openedTick: number;
}

function broken(what: string): never {
  throw new ProtocolError(`a frame with ${what}`);
}

function nameIn(table: string[], index: number | undefined): string {
  return table[index ?? -1] ?? broken("a name that is not in the Welcome's tables");
}

/** All that is in one client's view. */
export class Replica {
  /** The world's properties that are set, by name. */
  readonly worldProperties = new Map<string, PropertyValue>();
  private readonly bodiesByHandle = new Map<number, Body>();
  private readonly eventsByHandle = new Map<number, OpenEvent>();
  private readonly npcsById = new Map<number, Body>();

  get npcCount(): number {
    return this.npcsById.size;
  }
  findNpc(id: number): Body | undefined {
    return this.npcsById.get(id);
  }
  bodies(): IterableIterator<Body> {
    return this.bodiesByHandle.values();
  }
  openEvents(): IterableIterator<OpenEvent> {
    return this.eventsByHandle.values();
  }

  /** @internal Throws a ProtocolError on a frame that breaks the protocol. */
  apply(frame: Frame, welcome: Welcome, drawnTick: number, emit: Emit): void {
    const tick = Number(frame.tick);
    if (frame.leaves) this.applyLeaves(frame.leaves, emit);
    const anchors = decodeMotions(frame.motions, tick);
    const entered = this.admitBodies(frame, welcome, anchors);
    const opened = this.admitEvents(frame, welcome);
    for (const [handle, anchor] of anchors) {
      const body = this.bodyOf(handle);
      if (!entered.has(body)) body.track.add(anchor, drawnTick);
    }
    const changed = frame.doings ? this.applyDoings(frame.doings, tick, welcome) : [];
    const feeling = frame.feelings ? this.applyFeelings(frame.feelings, welcome) : [];
    const properties = frame.properties.flatMap((update) => this.applyProperty(update, welcome));

    // Listeners are called last, so that they see only complete records.
    for (const body of entered) emit("enter", body);
    for (const event of opened) emit("eventEnter", event);
    for (const body of changed) if (!entered.has(body)) emit("doing", body);
    for (const body of feeling) if (!entered.has(body)) emit("feeling", body);
    for (const change of properties) {
      if (!change.body || !entered.has(change.body)) emit("property", change);
    }
    for (const { kind, handle, avatarId, text } of frame.npcEvents) {
      const npc = this.bodyOf(handle);
      // A newer server may know more kinds.
      if (kind === NpcEventKind.UNSPECIFIED || !(kind in NpcEventKind)) continue;
      emit("npcEvent", { kind, npc, avatarId, text });
    }
  }

  /** @internal Everything leaves, and the world's properties become unset. */
  clear(emit: Emit): void {
    for (const handle of [...this.bodiesByHandle.keys(), ...this.eventsByHandle.keys()]) {
      this.leave(handle, LeaveReason.UNSPECIFIED, emit);
    }
    for (const name of [...this.worldProperties.keys()]) {
      this.worldProperties.delete(name);
      emit("property", { body: undefined, name, value: undefined });
    }
  }

  private bodyOf(handle: number): Body {
    return this.bodiesByHandle.get(handle) ?? broken("news of something that is not in view");
  }

  private checkFree(handle: number): void {
    if (this.bodiesByHandle.has(handle) || this.eventsByHandle.has(handle)) {
      broken("a handle that is not free");
    }
  }

  private applyLeaves({ handles, reasons }: Leaves, emit: Emit): void {
    if (handles.length !== reasons.length) broken("uneven leaves");
    handles.forEach((handle, row) => {
      this.leave(handle, reasons[row] ?? LeaveReason.UNSPECIFIED, emit);
    });
  }

  private leave(handle: number, reason: LeaveReason, emit: Emit): void {
    const event = this.eventsByHandle.get(handle);
    if (event) {
      this.eventsByHandle.delete(handle);
      emit("eventLeave", event, reason);
      return;
    }
    const body = this.bodyOf(handle);
    this.bodiesByHandle.delete(handle);
    if (body.kind === "npc") this.npcsById.delete(body.id);
    emit("leave", body, reason);
  }

  private admitBodies(frame: Frame, welcome: Welcome, anchors: Map<number, Anchor>): Set<Body> {
    const entered = new Set<Body>();
    const admit = (handle: number, kind: Body["kind"], id: number, npc?: NpcEnter): Body => {
      this.checkFree(handle);
      const body: Body = {
        kind,
        id,
        track: new Track(anchors.get(handle) ?? broken("an enter that has no motion")),
        name: npc?.name ?? "",
        role: npc ? nameIn(welcome.roles, npc.role) : "",
        appearanceSeed: npc?.appearanceSeed ?? 0,
        enterReason: npc?.reason ?? EnterReason.UNSPECIFIED,
        lengthM: (npc?.lengthMm ?? 0) / 1000,
        activity: "",
        animation: "",
        activityStartTick: 0,
        emotion: "",
        intensity: 0,
        expression: "",
        properties: new Map(),
      };
      this.bodiesByHandle.set(handle, body);
      entered.add(body);
      return body;
    };
    for (const npc of frame.npcs) {
      if (this.npcsById.has(npc.npcId)) broken("an NPC that is in view already");
      this.npcsById.set(npc.npcId, admit(npc.handle, "npc", npc.npcId, npc));
    }
    for (const { handle, avatarId } of frame.avatars) admit(handle, "avatar", avatarId);
    return entered;
  }

  private admitEvents(frame: Frame, welcome: Welcome): OpenEvent[] {
    return frame.placeEvents.map((enter) => {
      this.checkFree(enter.handle);
      const event = {
        place: enter.place ?? broken("an event that has no place"),
        performerNpcId: enter.performerNpcId,
        performerAvatarId: enter.performerAvatarId,
        activity: nameIn(welcome.activities, enter.activity),
        openedTick: Number(enter.openedTick),
      };
      this.eventsByHandle.set(enter.handle, event);
      return event;
    });
  }

  private applyFeelings(feelings: Feelings, welcome: Welcome): Body[] {
    const { handles, emotions, intensities, expressions } = feelings;
    if ([emotions, intensities, expressions].some((column) => column.length !== handles.length)) {
      broken("uneven feelings");
    }
    // A table that is empty still has the empty name.
    const nameOrNone = (table: string[], index = 0): string =>
      index === 0 ? (table[0] ?? "") : nameIn(table, index);
    return handles.map((handle, row) => {
      const body = this.bodyOf(handle);
      body.emotion = nameOrNone(welcome.emotions, emotions[row]);
      body.intensity = Math.min((intensities[row] ?? 0) / 255, 1);
      body.expression = nameOrNone(welcome.expressions, expressions[row]);
      return body;
    });
  }

  /** Returns no change if the property already had this value. */
  private applyProperty(update: PropertyUpdate, welcome: Welcome): PropertyChange[] {
    const { name } =
      welcome.properties[update.property] ??
      broken("a property that is not in the Welcome's table");
    const body = update.handle === undefined ? undefined : this.bodyOf(update.handle);
    const properties = body?.properties ?? this.worldProperties;
    const { value } = update.value;
    if (properties.get(name) === value) return [];
    if (value === undefined) properties.delete(name);
    else properties.set(name, value);
    return [{ body, name, value }];
  }

  private applyDoings(doings: Doings, tick: number, welcome: Welcome): Body[] {
    const { handles, activities, animations, activityAges } = doings;
    if ([activities, animations, activityAges].some((column) => column.length !== handles.length)) {
      broken("uneven doings");
    }
    return handles.map((handle, row) => {
      const body = this.bodyOf(handle);
      body.activity = nameIn(welcome.activities, activities[row]);
      body.animation = nameIn(welcome.animations, animations[row]);
      body.activityStartTick = tick - Number(activityAges[row]);
      return body;
    });
  }
}
