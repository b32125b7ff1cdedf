import type { Client } from "./client.js";
import { RequestError, type OrderOf } from "./requests.js";
import type { Vector } from "./track.js";

/** A borrowed NPC. If this process dies, the lease runs out and the NPC goes back to its day. */
export class Hold {
  private readonly renewal: ReturnType<typeof setInterval>;
  private readonly stopListening: () => void;
  private ended = false;

  /** @internal */
  constructor(
    private readonly client: Client,
    readonly npcId: number,
    leaseS: number,
  ) {
    const renew = (): void => {
      if (!client.welcome) return;
      client.order({ case: "holdNpc", value: { npcId, leaseS } }).catch((error: unknown) => {
        if (error instanceof RequestError && error.refused) this.end();
      });
    };
    this.renewal = setInterval(renew, (leaseS * 1000) / 3);
    this.stopListening = client.on("disconnect", (_, willRetry) => willRetry || this.end());
  }

  /** False once it is released, or the server has refused a renewal, as when the NPC is gone. */
  get held(): boolean {
    return !this.ended;
  }

  /** Resolves when it sets out. With no `to`, it stops. */
  async move(how: Omit<OrderOf<"moveHeldNpc">, "npcId" | "$typeName">): Promise<void> {
    await this.client.order({ case: "moveHeldNpc", value: { ...how, npcId: this.npcId } });
  }
  face(point: Vector): Promise<void> {
    return this.move({ face: point });
  }
  /** One of `welcome.animations`, or "" for none. */
  async play(animation: string): Promise<void> {
    await this.client.order({ case: "animateHeldNpc", value: { npcId: this.npcId, animation } });
  }
  async say(line: string): Promise<void> {
    await this.client.order({ case: "animateHeldNpc", value: { npcId: this.npcId, line } });
  }

  /** It goes on with its day from where it stands. */
  async release(): Promise<void> {
    if (this.ended) return;
    this.end();
    await this.client.order({ case: "releaseNpc", value: { npcId: this.npcId } });
  }

  private end(): void {
    this.ended = true;
    clearInterval(this.renewal);
    this.stopListening();
  }
}
