// tests/golden/README.md gives the format. The C++ library is held to the same files.
import { readdirSync, readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";
import { ProtocolError, Session, type Body, type Emit, type SessionEvents } from "townsfolk-client";

const FOLDER = new URL("../../../golden/", import.meta.url);

const thousandths = (value: number): number => Math.round(value * 1000) + 0;
const who = ({ kind, id }: Body): string => `${kind} ${id}`;
const doing = (npc: Body): string =>
  `'${npc.activity}' '${npc.animation}' since ${npc.activityStartTick}`;

const DESCRIBE: { [Name in keyof SessionEvents]?: (...values: SessionEvents[Name]) => string } = {
  welcome: ({ worldName, avatarId }) => `welcome '${worldName}' avatar ${avatarId}`,
  enter: (body) =>
    `enter ${who(body)}` +
    (body.kind === "npc"
      ? ` '${body.name}' '${body.role}' looks ${body.appearanceSeed} ${doing(body)}`
      : ""),
  leave: (body, reason) => `leave ${who(body)} reason ${reason}`,
  doing: (npc) => `doing ${who(npc)} ${doing(npc)}`,
  npcEvent: ({ kind, npc, avatarId, text }) =>
    `event ${kind} of ${who(npc)} to ${avatarId} '${text}'`,
  eventEnter: ({ place, performerNpcId, activity, openedTick }) =>
    `open '${place.name}' slots ${place.slots} by ${performerNpcId} '${activity}' since ${openedTick}`,
  eventLeave: ({ place }, reason) => `shut '${place.name}' reason ${reason}`,
  frame: ({ tick, waiting }) => `frame ${tick} waiting ${waiting}`,
};

function draw(session: Session, nowMs: number): string[] {
  const tick = session.renderTick(nowMs);
  const { day, second } = session.gameTime(tick);
  const bodies = Array.from(session.replica.bodies(), (body) => {
    const { x, y, z } = body.track.position(tick);
    const numbers = [x, y, z, body.track.anchorAt(tick).headingRad].map(thousandths);
    return `${who(body)} at ${numbers.join(" ")}`;
  });
  return [`tick ${thousandths(tick)} day ${day} second ${Math.round(second)}`, ...bodies.sort()];
}

/** The file as this library would have it: the same orders, each with its own results. */
function replay(script: string, pieceBytes: number): string {
  const lines: string[] = [];
  const result = (text: string): number => lines.push(`  ${text}`);
  const emit: Emit = (name, ...values) => {
    const describe = DESCRIBE[name];
    if (describe) result(describe(...values));
  };
  const session = new Session(emit);
  for (const line of script.split("\n").filter((each) => !each.startsWith(" "))) {
    lines.push(line);
    const [order, ...words] = line.split(" ");
    const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0] = words.map(Number);
    if (order === "draw") draw(session, a).forEach(result);
    if (order === "output") result(Buffer.from(session.takeOutput(a)).toString("hex"));
    if (order === "move") {
      session.move({
        position: { x: a, y: b, z: c },
        velocity: { x: d, y: e, z: f },
        headingRad: g,
        viewRangeM: h,
      });
    }
    if (order !== "receive") continue;
    const bytes = Buffer.from(words[1] ?? "", "hex");
    try {
      for (let at = 0; at < bytes.length; at += pieceBytes)
        session.receive(bytes.subarray(at, at + pieceBytes), a);
      if (session.closing) result(`closed ${session.closing.reason} '${session.closing.detail}'`);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      result("broken");
    }
  }
  return lines.join("\n");
}

for (const name of readdirSync(FOLDER).filter((file) => file.endsWith(".txt"))) {
  test(`golden ${name}`, () => {
    for (const script of readFileSync(new URL(name, FOLDER), "utf8").split("\n\n")) {
      for (const pieceBytes of [1, 1e6]) expect(replay(script, pieceBytes)).toBe(script);
    }
  });
}
