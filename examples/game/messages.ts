// This game's own protocol: one JSON object a line. Yours will be whatever it is already.
import type { Socket } from "node:net";

const LINE_LENGTH_MAX = 200_000;

export interface ToServer {
  walkTo?: { x: number; z: number };
  talkTo?: number;
  goodbye?: boolean;
}

export interface ToPlayer {
  /** A piece of the player's view of the town, in base 64. The game server does not look inside. */
  view?: string;
  notice?: string;
}

export function send(socket: Socket, message: ToServer | ToPlayer): boolean {
  return socket.write(`${JSON.stringify(message)}\n`);
}

/** Hangs up on a peer that sends nonsense, or whose message makes `take` throw. */
export function listen(socket: Socket, take: (message: ToServer & ToPlayer) => void): void {
  let unread = "";
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = (unread + text).split("\n");
    unread = lines.pop() ?? "";
    try {
      if (unread.length > LINE_LENGTH_MAX) throw new RangeError("the line is too long");
      for (const line of lines) take(JSON.parse(line) as ToServer & ToPlayer);
    } catch (error) {
      socket.destroy(error as Error);
    }
  });
}
