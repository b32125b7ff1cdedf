import type { Body, Client } from "townsfolk-client";

import { titleOf } from "./text.js";

/** The properties that this file puts into words. */
export const COMPANY_PROPERTIES = ["seat_place", "seat", "partner", "looks_at", "looks_at_avatar"];

export const isSeated = (body: Body): boolean => body.properties.has("seat_place");

/** In a world with no scenes, `partner` could be the name of one of the world's own attributes. */
export function hasScenes({ welcome }: Client): boolean {
  return welcome?.properties.some(({ name }) => name === "looks_at_avatar") ?? false;
}

export function numberIn(body: Body, property: string): number | undefined {
  const value = body.properties.get(property);
  return typeof value === "bigint" ? Number(value) : undefined;
}

/** Where an NPC sits, with whom it plays a scene, and at whom it looks. */
export function describeCompany(body: Body, client: Client): string[] {
  const lines: string[] = [];
  if (isSeated(body)) {
    lines.push(`Sits at ${body.properties.get("seat_place")}, on seat ${numberIn(body, "seat")}`);
  }
  if (!hasScenes(client)) return lines;
  const nameOf = (id: number): string => {
    const npc = client.replica.findNpc(id);
    return npc ? titleOf(npc.name, npc.role, id) : "somebody out of view";
  };
  const partner = numberIn(body, "partner");
  const target = numberIn(body, "looks_at");
  const player = numberIn(body, "looks_at_avatar");
  // Those in a conversation are partners too.
  const deed = body.activity === "talk" ? "Talks" : "Plays a scene";
  if (partner !== undefined) lines.push(`${deed} with ${nameOf(partner)}`);
  if (target !== undefined) lines.push(`Looks at ${nameOf(target)}`);
  if (player !== undefined) lines.push(`Looks at player ${player}`);
  return lines;
}
