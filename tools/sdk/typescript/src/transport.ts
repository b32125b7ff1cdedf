/** An open or opening connection. */
export interface Link {
  send(bytes: Uint8Array): void;
  close(): void;
}

export interface LinkListener {
  opened(): void;
  received(bytes: Uint8Array): void;
  /** Also for a link that never opened. */
  ended(detail: string): void;
}

/** Starts a connection. It may not call the listener before it returns. */
export type Dial = (listener: LinkListener) => Link;

/** For a server's HTTP port, such as `ws://127.0.0.1:7401`. Node has WebSocket from version 22. */
export function webSocket(url: string): Dial {
  if (typeof WebSocket === "undefined") {
    throw new Error('there is no WebSocket here: use tcp() from "townsfolk-client/node"');
  }
  return (listener) => {
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      listener.opened();
    };
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
      listener.received(new Uint8Array(data));
    };
    socket.onclose = () => {
      listener.ended(`no connection to ${url}`);
    };
    return socket;
  };
}
