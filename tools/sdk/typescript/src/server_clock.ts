/** The server's clock, as pings tell it. */
export class ServerClock {
  roundTripMs = 0;
  private offsetMs: number | undefined;
  private holdMs = 0;

  addPong(sentMs: number, serverMs: number, nowMs: number): void {
    const tripMs = nowMs - sentMs;
    // The quickest trip leaves the least doubt. Its hold weakens, as clocks and routes change.
    if (this.offsetMs !== undefined && tripMs > (this.holdMs *= 1.25)) return;
    this.roundTripMs = tripMs;
    this.holdMs = tripMs + 0.1;
    this.offsetMs = serverMs - (sentMs + tripMs / 2);
  }

  /** Undefined before the first pong. */
  serverTimeMs(nowMs: number): number | undefined {
    return this.offsetMs === undefined ? undefined : nowMs + this.offsetMs;
  }
}
