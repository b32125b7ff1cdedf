import { Connection } from "./connection.js";
import type { Census } from "./generated/townsfolk/v1/life_pb.js";
import { InteractionKind, type PlaceUse } from "./generated/townsfolk/v1/order_pb.js";
import {
  RefusalReason,
  type Density,
  type Done,
  type Explanation,
  type Status,
} from "./generated/townsfolk/v1/request_pb.js";
import { RequestError, type OrderKind } from "./requests.js";

const NAME_LENGTH_MAX = 1024;

/** A closed loop of walls, in metres. */
export type Loop = { x: number; z: number }[];

/** A connection to a town that reconnects by itself, with a method for each request. */
export class Client extends Connection {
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

  /** The creatures of each habitat. */
  census(): Promise<Census> {
    return this.ask({ case: "census", value: {} }, "census");
  }

  // A player's actions, on an NPC within reach. A director must name the avatar.

  greet(npcId: number, avatarId = 0): Promise<void> {
    return this.interact(InteractionKind.GREET, npcId, "", avatarId);
  }
  talk(npcId: number, text: string, avatarId = 0): Promise<void> {
    return this.interact(InteractionKind.TALK, npcId, text, avatarId);
  }
  give(npcId: number, item: string, avatarId = 0): Promise<void> {
    return this.interact(InteractionKind.GIVE, npcId, item, avatarId);
  }
  /** Starts or ends a performance on the stage where the avatar stands. */
  async perform(performing = true, avatarId = 0): Promise<void> {
    await this.order({ case: "perform", value: { avatarId, performing } });
  }
  /** Joins the end of a place's queue. Called again, it tells how the queue stands. */
  joinQueue(place: string, avatarId = 0): Promise<PlaceUse> {
    return this.usePlace({ case: "joinQueue", value: { avatarId, place } });
  }
  /** Takes the seat with that index, or else the nearest free seat. */
  takeSeat(place: string, seat?: number, avatarId = 0): Promise<PlaceUse> {
    return this.usePlace({ case: "takeSeat", value: { avatarId, place, seat } });
  }
  /** Gives up the avatar's seat, or its turn in the queue. */
  async leavePlace(place: string, avatarId = 0): Promise<void> {
    await this.order({ case: "leavePlace", value: { avatarId, place } });
  }

  /**
   * Gives an order to a module of the server, which decides who may give it. The payload and the
   * result are the module's own Protobuf messages.
   */
  async moduleOrder(name: string, payload: Uint8Array = new Uint8Array()): Promise<Uint8Array> {
    return (await this.order({ case: "module", value: { name, payload } })).moduleResult;
  }

  // The methods below are for a director. The server refuses them to other roles.

  /** Any order of order.proto, such as `{ case: "removeNpc", value: { npcId } }`. */
  order(kind: OrderKind): Promise<Done> {
    return this.ask({ case: "order", value: { kind } }, "done");
  }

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

  private async usePlace(kind: OrderKind): Promise<PlaceUse> {
    const { placeUse } = await this.order(kind);
    if (!placeUse) throw new RequestError(RefusalReason.UNSPECIFIED, "the answer names no spot");
    return placeUse;
  }

  private async interact(
    kind: InteractionKind,
    npcId: number,
    text: string,
    avatarId: number,
  ): Promise<void> {
    await this.order({ case: "interact", value: { avatarId, npcId, kind, text } });
  }
}
