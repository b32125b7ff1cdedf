import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** A poor network between clients and one loopback port. */
export class Proxy {
  port = 0;
  /** While one is set, those bytes vanish and no socket is closed, as when a cable is cut. */
  readonly losing = { toServer: false, toClient: false };
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (near) => this.join(near));
  private random = 1;

  /** Each way, each piece takes the delay, give or take up to the jitter. */
  constructor(
    private readonly targetPort: number,
    private readonly delayMs = 0,
    private readonly jitterMs = 0,
  ) {}

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.port = (this.server.address() as AddressInfo).port;
    return this;
  }

  /** Ends every connection, and carries bytes again. */
  reset(): void {
    for (const socket of this.sockets) socket.destroy();
    this.losing.toServer = this.losing.toClient = false;
  }

  close(): void {
    this.reset();
    this.server.close();
  }

  private join(near: Socket): void {
    const far = connect({ host: "127.0.0.1", port: this.targetPort, noDelay: true });
    this.carry(near, far, "toServer");
    this.carry(far, near, "toClient");
  }

  private carry(from: Socket, to: Socket, way: keyof Proxy["losing"]): void {
    // A stream keeps its order, so a piece also waits for the one before it.
    let previous: Promise<unknown> = Promise.resolve();
    const later = (deliver: () => void): void => {
      if (this.losing[way]) return;
      this.random = (this.random * 48_271) % 0x7fffffff;
      const ms = this.delayMs + (this.random / 0x40000000 - 1) * this.jitterMs;
      const travelled = new Promise((resolve) => setTimeout(resolve, ms));
      previous = Promise.all([previous, travelled]).then(deliver);
    };
    this.sockets.add(from);
    from.on("data", (bytes) => later(() => to.write(bytes)));
    from.on("error", () => from.destroy());
    from.on("close", () => {
      this.sockets.delete(from);
      later(() => to.end());
    });
  }
}
