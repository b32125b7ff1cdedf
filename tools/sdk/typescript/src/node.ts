import { connect } from "node:net";

import type { Dial } from "./transport.js";

/** For a server's game port, which is 7400 unless it was told otherwise. */
export function tcp(host: string, port: number): Dial {
  return (listener) => {
    let detail = `${host}:${port} hung up`;
    const socket = connect({ host, port, noDelay: true });
    socket.on("connect", () => {
      listener.opened();
    });
    socket.on("data", (bytes: Uint8Array) => {
      listener.received(bytes);
    });
    socket.on("error", (error) => (detail = error.message));
    socket.on("close", () => {
      listener.ended(detail);
    });
    return { send: (bytes) => socket.write(bytes), close: () => socket.destroy() };
  };
}
