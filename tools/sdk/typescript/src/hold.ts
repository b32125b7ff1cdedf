import type { Client } from "./client.js";
import { RefusalReason } from "./generated/townsfolk/v1/request_pb.js";
import { RequestError, type OrderKind, type OrderOf } from "./requests.js";
import type { Vector } from "./track.js";

const RENEW_AFTER_MS_MAX = 1000;

/**
 * A borrowed NPC or creature. Its lease runs in real time, so the town's pace does not matter. If
 * this process dies, the lease runs out and the NPC goes back to its day.
 */
export class Hold {
  private readonly renewal: ReturnType<typeof setInterval>;
  private readonly stopListening: (() => void)[];
  private renewing = false;
  private ended = false;

  /** @internal `confirmedAtMs` is when the last order that renewed the lease was sent. */
  constructor(
    private readonly client: Client,
    readonly npcId: number,
    private readonly leaseS: number,
    private confirmedAtMs: number,
    private readonly onEnd: () => void,
  ) {
    const renew = (): void => void this.renew();
    this.renewal = setInterval(renew, Math.min((leaseS * 1000) / 3, RENEW_AFTER_MS_MAX));
    this.stopListening = [
      client.on("disconnect", (_, willRetry) => willRetry || this.end()),
      // A reload or a restart may have ended the hold.
      client.on("welcome", renew),
    ];
  }

  /**
   * False for good once the NPC is released or gone. Also false while the lease may have run out,
   * because the server has confirmed no renewal in time.
   */
  get held(): boolean {
    return !this.ended && performance.now() < this.confirmedAtMs + this.leaseS * 1000;
  }

  /** Resolves when it sets out. With no `to`, it stops. */
  move(how: Omit<OrderOf<"moveHeldNpc">, "npcId" | "$typeName">): Promise<void> {
    return this.order({ case: "moveHeldNpc", value: { ...how, npcId: this.npcId } });
  }
  face(point: Vector): Promise<void> {
    return this.move({ face: point });
  }
  /** One of `welcome.animations`, or "" for none. */
  play(animation: string): Promise<void> {
    return this.order({ case: "animateHeldNpc", value: { npcId: this.npcId, animation } });
  }
  say(line: string): Promise<void> {
    return this.order({ case: "animateHeldNpc", value: { npcId: this.npcId, line } });
  }

  /** It goes on with its day from where it stands. */
  async release(): Promise<void> {
    if (this.ended) return;
    this.end();
    await this.client.order({ case: "releaseNpc", value: { npcId: this.npcId } });
  }

  /** @internal */
  end(): void {
    this.ended = true;
    clearInterval(this.renewal);
    for (const stop of this.stopListening.splice(0)) stop();
    this.onEnd();
  }

  private async order(kind: OrderKind): Promise<void> {
    const sentAtMs = performance.now();
    try {
      await this.client.order(kind);
      this.confirmedAtMs = Math.max(this.confirmedAtMs, sentAtMs);
    } catch (error) {
      const mayBeLost = [RefusalReason.NOT_NOW, RefusalReason.NOT_FOUND];
      if (error instanceof RequestError && mayBeLost.includes(error.reason)) await this.endIfLost();
      throw error;
    }
  }

  /** An empty animation order renews a lease. Unlike `holdNpc`, it never starts a new hold. */
  private async renew(): Promise<void> {
    if (!this.client.welcome || this.renewing) return;
    this.renewing = true;
    // A failure shows in `held`.
    await this.order({ case: "animateHeldNpc", value: { npcId: this.npcId } }).catch(() => 0);
    this.renewing = false;
  }

  /** A refusal may have another cause, such as a district that is moving to another server. */
  private async endIfLost(): Promise<void> {
    try {
      const { npcs } = await this.client.order({
        case: "findNpcs",
        value: { npcIds: [this.npcId] },
      });
      if (!npcs[0]?.held) this.end();
    } catch (error) {
      if (error instanceof RequestError && error.reason === RefusalReason.NOT_FOUND) this.end();
    }
  }
}
