// Drives the TypeScript library for probes.ts, which gives the orders and the reports.
import {
  AXES,
  Client,
  NpcEventKind,
  RelayedView,
  type PlaceUse,
  type RequestError,
  type View,
} from "townsfolk-client";
import { tcp, tls } from "townsfolk-client/node";

import type { Driver, Settings } from "./probes.js";

export function runInProcess(settings: Settings, report: (line: string) => void): Driver {
  const { port, host = "127.0.0.1", token, certificate } = settings;
  const dial =
    (settings.tls ?? certificate) ? tls(host, port, { ca: certificate }) : tcp(host, port);
  const client = port ? new Client(dial, { token, silenceS: 3 }) : undefined;
  const relayed = new RelayedView({ silenceS: 3 });
  const view: View = client ?? relayed;
  let closed = false;

  view.on("welcome", ({ avatarId }) => report(`welcome ${avatarId}`));
  view.on("eventEnter", (show) => report(`show ${show.place.name} ${show.performerAvatarId}`));
  view.on("leave", ({ kind, id }, reason) => kind === "npc" && report(`leave ${id} ${reason}`));
  view.on("npcEvent", ({ kind, npc, text }) => {
    if (kind === NpcEventKind.LINE) report(`line ${npc.id} ${text}`);
  });
  view.on("disconnect", ({ reason, detail }, willRetry) => {
    closed = !willRetry;
    report(`disconnected ${reason} ${detail}`);
  });

  const loop = setInterval(() => {
    const nowMs = performance.now();
    const tick = view.renderTick(nowMs);
    const state = view.welcome ? (!client && relayed.isSilent() ? 2 : 1) : closed ? 3 : 0;
    const npcs = [...view.replica.bodies()].filter(({ kind }) => kind === "npc");
    const numbers = npcs.flatMap(({ id, track }) => {
      const { x, y, z } = track.position(tick);
      return [id, x, y, z];
    });
    report(["draw", nowMs / 1000, state, ...numbers].join(" "));
  }, 10);

  const answer = (asked: Promise<void> | undefined): void =>
    void asked?.then(
      () => report("answer 0"),
      (error: unknown) => report(`answer ${(error as RequestError).reason}`),
    );
  const reportUse = ({ position, headingRad, seat = -1, ahead, hasTurn }: PlaceUse): void => {
    const { x, y, z } = AXES.godot.toEngine(position ?? { x: NaN, y: NaN, z: NaN });
    report(["use", x, y, z, AXES.godot.yawOf(headingRad), seat, ahead, Number(hasTurn)].join(" "));
  };
  return {
    obey: (line) => {
      const [order, first = "", second = "", third] = line.split(" ");
      const position = { x: Number(first), y: Number(second), z: Number(third) };
      if (order === "move") client?.move({ position, viewRangeM: 100 });
      if (order === "feed") relayed.receive(Buffer.from(first, "hex"));
      if (order === "greet") answer(client?.greet(Number(first)));
      if (order === "talk") answer(client?.talk(Number(first), second));
      if (order === "give") answer(client?.give(Number(first), second));
      if (order === "perform") answer(client?.perform(first === "1"));
      if (order === "queue") answer(client?.joinQueue(first).then(reportUse));
      if (order === "sit")
        answer(client?.takeSeat(first, second ? Number(second) : undefined).then(reportUse));
      if (order === "quit") answer(client?.leavePlace(first));
    },
    stop: () => {
      clearInterval(loop);
      client?.close();
      return Promise.resolve();
    },
  };
}
