import { Client } from "./client.js";
import type { ClientOptions } from "./connection.js";
import { beginsWithWelcome } from "./framing.js";
import { ViewAction, type Relay } from "./generated/townsfolk/v1/director_pb.js";
import type { Whereabouts } from "./generated/townsfolk/v1/order_pb.js";
import { RefusalReason, type Done } from "./generated/townsfolk/v1/request_pb.js";
import { ClientRole } from "./generated/townsfolk/v1/role_pb.js";
import { Hold } from "./hold.js";
import { checkAvatarId, checkedPose, within, type Pose } from "./pose.js";
import {
  RequestError,
  type AnswerCase,
  type AnswerOf,
  type OrderKind,
  type OrderOf,
  type RequestKind,
} from "./requests.js";
import type { Dial } from "./transport.js";

const PLACE_AFTER_MS = 50;
const ROWS_MAX = 1500;

export type DirectorOptions = Pick<ClientOptions, "token" | "reconnect" | "silenceS">;

interface RelayedTo {
  send(payload: Uint8Array): void;
  bytesPerSecond: number;
  paused: boolean;
  /** What comes before the view's Welcome was meant for an earlier listener. */
  begun: boolean;
}

function randomKey(): bigint {
  const half = (): bigint => BigInt(Math.floor(Math.random() * 2 ** 32));
  return (half() << 32n) | half() | 1n;
}

/**
 * A game server's connection. After a break it places its avatars and starts their views again,
 * and repeats the unanswered commands if the server can tell that they are repeats.
 */
export class Director extends Client {
  private readonly poses = new Map<number, Pose>();
  private readonly moved = new Set<number>();
  private readonly views = new Map<number, RelayedTo>();
  private readonly holds = new Set<Hold>();
  private placing: ReturnType<typeof setTimeout> | undefined;
  private restored = false;

  constructor(dial: Dial, options: DirectorOptions = {}) {
    const hello = { role: ClientRole.DIRECTOR, spectator: true, stayOnReload: true };
    super(dial, { ...options, ...hello, resumeKey: randomKey() });
    this.on("welcome", () => this.restore());
    this.on("disconnect", () => (this.restored = false));
    this.on("relay", (relay) => this.passOn(relay));
  }

  /**
   * Adds or moves a player's avatar. Call it as often as you like: the latest poses go together,
   * within 50 ms and before any later command. Throws a RangeError on a bad id or number.
   */
  placeAvatar(avatarId: number, pose: Pose): void {
    checkAvatarId(avatarId);
    this.poses.set(avatarId, checkedPose(pose));
    this.moved.add(avatarId);
    this.placing ??= setTimeout(() => this.sendPoses(), PLACE_AFTER_MS);
  }

  /** Its view stops too. */
  removeAvatar(avatarId: number): void {
    if (!this.poses.has(avatarId)) return;
    this.tell({ case: "removeAvatars", value: { avatarIds: [avatarId] } }, RefusalReason.NOT_FOUND);
    for (const table of [this.poses, this.moved, this.views]) table.delete(avatarId);
  }

  /** Gives `send` what a placed avatar sees, to carry reliably and in order to its player. */
  startView(avatarId: number, send: (payload: Uint8Array) => void, bytesPerSecond = 0): void {
    if (!this.poses.has(avatarId)) throw new RangeError(`place avatar ${avatarId} first`);
    this.views.set(avatarId, { send, bytesPerSecond, paused: false, begun: false });
    this.setView(avatarId, ViewAction.START, bytesPerSecond);
  }

  /** For a player whose link is congested. On resuming, it gets only the difference. */
  setViewPaused(avatarId: number, paused: boolean): void {
    const view = this.views.get(avatarId);
    if (!view || view.paused === paused) return;
    view.paused = paused;
    this.setView(avatarId, paused ? ViewAction.PAUSE : ViewAction.RESUME);
  }

  stopView(avatarId: number): void {
    if (this.views.delete(avatarId)) this.setView(avatarId, ViewAction.STOP);
  }

  /** Borrows an NPC or a creature, and renews the lease until it is released. */
  async hold(npcId: number, leaseS = 10): Promise<Hold> {
    if (!(leaseS >= 1))
      throw new RangeError("leaseS must be at least 1, to leave time to renew it");
    const sentAtMs = performance.now();
    await this.order({ case: "holdNpc", value: { npcId, leaseS, realTime: true } });
    const hold: Hold = new Hold(this, npcId, leaseS, sentAtMs, () => this.holds.delete(hold));
    this.holds.add(hold);
    return hold;
  }

  override async order(kind: OrderKind): Promise<Done> {
    const done = await super.order(kind);
    if (kind.case === "releaseNpc" || kind.case === "removeNpc") {
      for (const hold of this.holds) if (hold.npcId === (kind.value.npcId ?? 0)) hold.end();
    }
    return done;
  }

  async spawn(npc: OrderOf<"spawnNpc">): Promise<Whereabouts> {
    const [spawned] = (await this.order({ case: "spawnNpc", value: npc })).npcs;
    if (!spawned) throw new RequestError(RefusalReason.UNSPECIFIED, "the answer names no NPC");
    return spawned;
  }

  /** All NPCs that meet every condition, however many pages they take, or the first `limit`. */
  async findNpcs(conditions: OrderOf<"findNpcs"> = {}): Promise<Whereabouts[]> {
    const found: Whereabouts[] = [];
    const { limit: asked = 0 } = conditions;
    const limit = asked > 0 ? asked : Infinity;
    for (
      let firstNpcId: number | undefined = 0;
      firstNpcId !== undefined && found.length < limit;

    ) {
      const value: OrderOf<"findNpcs"> = { ...conditions, firstNpcId };
      const page: Done = await this.order({ case: "findNpcs", value });
      found.push(...page.npcs);
      firstNpcId = page.nextNpcId;
    }
    return found.slice(0, limit);
  }

  /** Has the server read the world's files again. */
  async reload(): Promise<void> {
    await this.ask({ case: "reload", value: {} }, "done");
  }

  protected override ask<Case extends AnswerCase>(
    kind: RequestKind,
    expected: Case,
  ): Promise<AnswerOf<Case>> {
    this.sendPoses();
    return super.ask(kind, expected);
  }

  /** For a request that nobody awaits. If a disconnect loses it, restore() repeats its effect. */
  private tell(kind: RequestKind, harmless?: RefusalReason): void {
    this.ask(kind, "done").catch((error: unknown) => {
      if (error instanceof RequestError && error.refused && error.reason !== harmless) {
        this.emit("refusal", error);
      }
    });
  }

  private setView(avatarId: number, action: ViewAction, bytesPerSecond = 0): void {
    if (!this.restored) return;
    this.tell({ case: "setViews", value: { avatarIds: [avatarId], action, bytesPerSecond } });
  }

  private sendPoses(): void {
    clearTimeout(this.placing);
    this.placing = undefined;
    const { welcome } = this;
    if (!welcome || this.moved.size === 0) return;
    const ids = [...this.moved];
    this.moved.clear();
    for (let first = 0; first < ids.length; first += ROWS_MAX) {
      const avatarIds = ids.slice(first, first + ROWS_MAX);
      const poses = avatarIds.flatMap((id) => this.poses.get(id) ?? []);
      const value = { avatarIds, ...columnsOf(poses.map((pose) => within(welcome, pose))) };
      this.tell({ case: "placeAvatars", value });
    }
  }

  private restore(): void {
    if (this.restored) return;
    this.restored = true;
    for (const avatarId of this.poses.keys()) this.moved.add(avatarId);
    this.sendPoses();
    for (const [avatarId, view] of this.views) {
      this.setView(avatarId, ViewAction.START, view.bytesPerSecond);
      if (view.paused) this.setView(avatarId, ViewAction.PAUSE);
    }
  }

  private passOn({ avatarIds, payloads }: Relay): void {
    payloads.forEach((payload, row) => {
      const view = this.views.get(avatarIds[row] ?? 0);
      if (!view || !(view.begun ||= beginsWithWelcome(payload))) return;
      // One player's failure must not cost the others a frame.
      this.guard(() => view.send(payload));
    });
  }
}

function columnsOf(poses: Pose[]) {
  return {
    x: poses.map(({ position }) => position.x),
    y: poses.map(({ position }) => position.y),
    z: poses.map(({ position }) => position.z),
    velocityX: poses.map(({ velocity }) => velocity?.x ?? 0),
    velocityY: poses.map(({ velocity }) => velocity?.y ?? 0),
    velocityZ: poses.map(({ velocity }) => velocity?.z ?? 0),
    headingsRad: poses.map(({ headingRad }) => headingRad ?? 0),
    viewRangesM: poses.map(({ viewRangeM }) => viewRangeM),
  };
}
