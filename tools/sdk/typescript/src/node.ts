import { connect, isIP, type Socket } from "node:net";
import { connect as connectSecurely, type ConnectionOptions } from "node:tls";

import type { Dial } from "./transport.js";

export { mintToken, type Claims } from "./tokens.js";

/** For a server's game port, which is 7400 unless it was told otherwise. */
export function tcp(host: string, port: number): Dial {
  return dial(`${host}:${port}`, "connect", () => connect({ host, port }));
}

/** The same, for a server with a certificate. For one that you signed yourself, give `ca`. */
export function tls(host: string, port: number, options: ConnectionOptions = {}): Dial {
  const servername = isIP(host) ? undefined : host;
  return dial(`${host}:${port}`, "secureConnect", () =>
    connectSecurely({ host, port, servername, ...options }),
  );
}

function dial(address: string, readyEvent: string, open: () => Socket): Dial {
  return (listener) => {
    let detail = `${address} hung up`;
    const socket = open().setNoDelay();
    socket.on(readyEvent, () => {
      listener.opened();
    });
    socket.on("data", (bytes: Uint8Array) => {
      listener.received(bytes);
    });
    socket.on("error", (error) => (detail = `${address}: ${error.message}`));
    socket.on("close", () => {
      listener.ended(detail);
    });
    return { send: (bytes) => socket.write(bytes), close: () => socket.destroy() };
  };
}
