import { Emitter } from "./emitter.js";
import type { ClientEvents, Emit } from "./events.js";
import type { Welcome } from "./generated/townsfolk/v1/server_pb.js";
import type { Replica } from "./replica.js";
import type { GameTime, Session } from "./session.js";

export const SILENCE_S = 5;

/** What a game draws from, wherever the frames come from. Times are those of performance.now(). */
export abstract class View extends Emitter<ClientEvents> {
  protected abstract session: Session;
  protected readonly forward: Emit = (name, ...values) => {
    this.emit(name, ...values);
  };

  /** Undefined while there is no connection. */
  get welcome(): Welcome | undefined {
    return this.session.welcome;
  }
  /** Each connection has a new one. */
  get replica(): Replica {
    return this.session.replica;
  }
  /** The tick to draw, for Track.position(). 0 before a connection's first frame. */
  renderTick(nowMs = performance.now()): number {
    return this.session.renderTick(nowMs);
  }
  gameTime(tick = this.renderTick()): GameTime {
    return this.session.gameTime(tick);
  }
}
