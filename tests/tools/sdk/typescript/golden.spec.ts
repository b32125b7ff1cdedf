// tests/golden/README.md gives the format. The C++ and C# libraries are held to the same files.
import { readdirSync, readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";
import {
  AXES,
  ProtocolError,
  Session,
  type Body,
  type Emit,
  type OpenEvent,
  type OrderKind,
  type PropertyValue,
  type SessionEvents,
} from "townsfolk-client";

const FOLDER = new URL("../../../golden/", import.meta.url);

const thousandths = (value: number): number => Math.round(value * 1000) + 0;
const who = ({ kind, id }: Body): string => `${kind} ${id}`;
const feeling = ({ emotion, intensity, expression }: Body): string =>
  intensity > 0 ? ` feels '${emotion}' ${thousandths(intensity)} '${expression}'` : "";
const doing = (npc: Body): string =>
  `'${npc.activity}' '${npc.animation}' since ${npc.activityStartTick}`;
const origin = ({ enterReason, lengthM }: Body): string =>
  (enterReason ? ` reason ${enterReason}` : "") +
  (lengthM ? ` length ${thousandths(lengthM)}` : "");

function property(name: string, value: PropertyValue | undefined): string {
  if (typeof value === "boolean") return ` [${name} bool ${Number(value)}]`;
  if (typeof value === "bigint") return ` [${name} integer ${value}]`;
  if (typeof value === "number") return ` [${name} number ${thousandths(value)}]`;
  return value === undefined ? ` [${name} unset]` : ` [${name} text '${value}']`;
}
const list = (properties: Map<string, PropertyValue>): string =>
  Array.from(properties, ([name, value]) => property(name, value))
    .sort()
    .join("");

function performer({ performerNpcId, performerAvatarId }: OpenEvent): string {
  if (performerNpcId !== undefined) return `npc ${performerNpcId}`;
  return performerAvatarId ? `avatar ${performerAvatarId}` : "nobody";
}

const DESCRIBE: { [Name in keyof SessionEvents]?: (...values: SessionEvents[Name]) => string } = {
  welcome: ({ worldName, avatarId }) => `welcome '${worldName}' avatar ${avatarId}`,
  enter: (body) =>
    `enter ${who(body)}` +
    (body.kind === "npc"
      ? ` '${body.name}' '${body.role}' looks ${body.appearanceSeed} ${doing(body)}${origin(body)}${feeling(body)}`
      : "") +
    list(body.properties),
  property: ({ body, name, value }) =>
    `property of ${body ? who(body) : "world"}${property(name, value)}`,
  leave: (body, reason) => `leave ${who(body)} reason ${reason}`,
  doing: (npc) => `doing ${who(npc)} ${doing(npc)}${feeling(npc)}`,
  feeling: (npc) => `feeling ${who(npc)}${feeling(npc)}`,
  npcEvent: ({ kind, npc, avatarId, text }) =>
    `event ${kind} of ${who(npc)} to ${avatarId} '${text}'`,
  eventEnter: (event) =>
    `open '${event.place.name}' slots ${event.place.slots} by ${performer(event)} '${event.activity}' since ${event.openedTick}`,
  answer: ({ requestId, kind }) =>
    `answer ${requestId} refusal ` +
    (kind.case === "refusal" ? `${kind.value.reason} '${kind.value.detail}'` : "0 ''"),
  eventLeave: ({ place }, reason) => `shut '${place.name}' reason ${reason}`,
  frame: ({ tick, waiting }) => `frame ${tick} waiting ${waiting}`,
};

function draw(session: Session, nowMs: number): string[] {
  const tick = session.renderTick(nowMs);
  const { day, second } = session.gameTime(tick);
  const bodies = Array.from(session.replica.bodies(), (body) => {
    const { x, y, z } = body.track.position(tick);
    const numbers = [x, y, z, body.track.anchorAt(tick).headingRad].map(thousandths);
    return `${who(body)} at ${numbers.join(" ")}${list(body.properties)}`;
  });
  return [
    `tick ${thousandths(tick)} day ${day} second ${Math.round(second)}${list(session.replica.worldProperties)}`,
    ...bodies.sort(),
  ];
}

function convert(engine: string, x: number, y: number, z: number, headingRad: number): string {
  const axes = AXES[engine as keyof typeof AXES];
  const hundredths = (...values: number[]) =>
    values.map((value) => thousandths(value / 10)).join(" ");
  const [there, yaw] = [axes.toEngine({ x, y, z }), axes.yawOf(headingRad)];
  const back = axes.fromEngine(there);
  return `${hundredths(there.x, there.y, there.z)} yaw ${hundredths(yaw)} back ${hundredths(back.x, back.y, back.z, axes.headingOf(yaw))}`;
}

/** The file as this library would have it: the same orders, each with its own results. */
function replay(script: string, pieceBytes: number): string {
  const lines: string[] = [];
  const result = (text: string): number => lines.push(`  ${text}`);
  const emit: Emit = (name, ...values) => {
    const describe = DESCRIBE[name];
    if (describe) result(describe(...values));
  };
  let session = new Session(emit);
  let requestId = 0;
  const command = (kind: OrderKind): void =>
    session.send({
      case: "request",
      value: { requestId: ++requestId, kind: { case: "order", value: { kind } } },
    });
  for (const line of script.split("\n").filter((each) => !each.startsWith(" "))) {
    lines.push(line);
    const [order, ...words] = line.split(" ");
    const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0] = words.map(Number);
    if (order === "token") session = new Session(emit, { token: words[0] });
    if (order === "relayed") session = new Session(emit, { relayed: true });
    if (order === "axes") result(convert(words[0] ?? "", b, c, d, e));
    if (order === "interact")
      command({ case: order, value: { kind: a, npcId: b, text: words[2] } });
    if (order === "perform") command({ case: order, value: { performing: a === 1 } });
    if (order === "renew") {
      session.send({
        case: "request",
        value: { requestId: ++requestId, kind: { case: order, value: { token: words[0] } } },
      });
    }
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
