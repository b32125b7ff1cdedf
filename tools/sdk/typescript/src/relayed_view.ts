import { ProtocolError } from "./errors.js";
import { CloseReason } from "./generated/townsfolk/v1/server_pb.js";
import { Session } from "./session.js";
import { SILENCE_S, View } from "./view.js";

/** A player's view that a game server passes on over a transport of its own. It sends nothing. */
export class RelayedView extends View {
  protected session = new Session(this.forward, { relayed: true });
  private heardAtMs = -Infinity;

  constructor(private readonly options: { silenceS?: number } = {}) {
    super();
  }

  /**
   * Takes the payloads in order, in any pieces. If they make no sense, everything leaves, the event
   * `disconnect` comes, and the game server must start the view again.
   */
  receive(bytes: Uint8Array, nowMs = performance.now()): void {
    this.heardAtMs = nowMs;
    try {
      this.session.receive(bytes, nowMs);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.reset();
      this.emit("disconnect", { reason: CloseReason.UNSPECIFIED, detail: error.message }, false);
    }
  }

  /** Nothing has come for `silenceS`. The replica is kept, since the view may yet go on. */
  isSilent(nowMs = performance.now()): boolean {
    return nowMs - this.heardAtMs > (this.options.silenceS ?? SILENCE_S) * 1000;
  }

  /** Everything leaves, and it waits for the view to start again. */
  reset(): void {
    const { session } = this;
    this.session = new Session(this.forward, { relayed: true });
    session.end();
  }
}
