// game-server [TOWN_PORT [PORT]]: a game server that owns its players, passes each its view of the
// town, and borrows an NPC for dialogue. docs/integration.md walks through it.
import { createServer, type AddressInfo, type Socket } from "node:net";

import { Director, type Hold, type Vector } from "townsfolk-client";
import { tcp } from "townsfolk-client/node";

import { listen, send } from "./messages.js";

const [townPort = 7400, port = 7500] = process.argv.slice(2).map(Number);
const town = new Director(tcp("127.0.0.1", townPort), { token: process.env.TOWNSFOLK_TOKEN });
town.on("refusal", ({ message }) => console.error(`the town refused: ${message}`));
town.on("disconnect", ({ detail }, willRetry) => {
  console.error(`no town: ${detail}`);
  if (!willRetry) process.exit(1);
});

class Player {
  // One step of a dialogue at a time, so that a goodbye cannot overtake the borrowing.
  private dialogue = Promise.resolve();
  private partner: Hold | undefined;

  constructor(
    private readonly id: number,
    private readonly socket: Socket,
    private position: Vector,
  ) {
    this.walkTo(position);
    town.startView(id, (payload) => {
      const flowing = send(socket, { view: Buffer.from(payload).toString("base64") });
      if (!flowing) town.setViewPaused(id, true);
    });
    socket.on("drain", () => town.setViewPaused(id, false));
    socket.on("error", ({ message }) => console.error(`player ${id}: ${message}`));
    socket.on("close", () => {
      this.inTurn(() => this.sayGoodbye());
      town.removeAvatar(id);
    });
    listen(socket, ({ walkTo, talkTo, goodbye }) => {
      if (walkTo) this.walkTo(walkTo);
      if (talkTo !== undefined) this.inTurn(() => this.talkTo(talkTo));
      if (goodbye) this.inTurn(() => this.sayGoodbye());
    });
  }

  // A real game checks here that the player may go there.
  private walkTo({ x, z }: { x: number; z: number }): void {
    const position = { x, y: this.position.y, z };
    town.placeAvatar(this.id, { position, viewRangeM: 50 });
    this.position = position;
  }

  private async talkTo(npcId: number): Promise<void> {
    await this.sayGoodbye();
    // The town refuses this if the NPC is out of reach.
    await town.greet(npcId, this.id);
    this.partner = await town.hold(npcId);
    await this.partner.face(this.position);
    await this.partner.say(`Well met, traveller ${this.id}. The road north is shut.`);
  }

  private async sayGoodbye(): Promise<void> {
    const { partner } = this;
    this.partner = undefined;
    await partner?.release();
  }

  private inTurn(step: () => Promise<void>): void {
    this.dialogue = this.dialogue.then(step).catch((error: unknown) => {
      if (this.socket.writable) send(this.socket, { notice: (error as Error).message });
    });
  }
}

// A real game uses its accounts' numbers, by which NPCs remember the players.
let lastId = 0;
const stopWaiting = town.on("welcome", ({ low, high }) => {
  if (!low || !high) return;
  stopWaiting();
  const middle = { x: (low.x + high.x) / 2, y: low.y, z: (low.z + high.z) / 2 };
  const server = createServer({ noDelay: true }, (socket) => new Player(++lastId, socket, middle));
  server.listen(port, "127.0.0.1", () => {
    console.log(`players on 127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
});
