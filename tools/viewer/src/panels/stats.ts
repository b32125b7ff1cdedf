import type { Status } from "townsfolk-client";

import { byId, element, fill, styled, swatch } from "../dom.js";
import { colourAt } from "../palette.js";
import { count } from "../text.js";

function figure(value: string, what: string): HTMLElement {
  return element("span", "", element("b", "", value), ` ${what}`);
}

function bytes(perSecond: number): [string, string] {
  return perSecond < 1e6
    ? [(perSecond / 1e3).toFixed(1), "kB/s"]
    : [(perSecond / 1e6).toFixed(1), "MB/s"];
}

export function showStats(status: Status): void {
  const { phases, npcs, npcsIndoors, npcsWalking, clients, sentBytesPerSecond } = status;
  const tickMs = phases.reduce((sum, phase) => sum + phase.meanMs, 0);
  const bar = phases.map(({ meanMs }, index) =>
    styled(element("span"), {
      width: `${(100 * meanMs) / (tickMs || 1)}%`,
      background: colourAt(index),
    }),
  );
  const names = phases.map(({ name, meanMs }, index) =>
    element("span", "", swatch(colourAt(index)), `${name} ${meanMs.toFixed(2)}`),
  );
  fill(
    byId("stats", HTMLElement),
    figure(`${tickMs.toFixed(2)} ms`, "a tick"),
    element("span", "phase-bar", ...bar),
    element("span", "phases", ...names),
    figure(count(npcs), "NPCs"),
    figure(count(npcsWalking), "walking"),
    figure(count(npcsIndoors), "indoors"),
    figure(count(clients), clients === 1 ? "client" : "clients"),
    figure(...bytes(sentBytesPerSecond)),
  );
}

/** Hides everything that needs more rights than a game client has. */
export function showWatchingOnly(reason: string): void {
  fill(byId("stats", HTMLElement), `Watching only: ${reason}`);
  for (const control of document.querySelectorAll("[data-steers]"))
    control.setAttribute("disabled", "");
}
