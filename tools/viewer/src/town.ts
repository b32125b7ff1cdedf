import {
  Client,
  ClientRole,
  type Density,
  type Dial,
  type Place,
  type Welcome,
} from "townsfolk-client";

import type { Camera } from "./camera.js";
import { boxRound, centreOf, nearestIn, type Box } from "./geometry.js";
import { Level } from "./level.js";
import { Palette } from "./palette.js";
import { toast } from "./panels/notices.js";
import { poll, unlessDisconnected } from "./poll.js";
import { Wildlife } from "./wildlife.js";

const PLACES_MAX = 50_000;
const BYTES_PER_SECOND = 512_000;
// Below this many pixels to a metre, bodies would run together.
const BODIES_SCALE_MIN = 1.4;
// The view reaches past the screen, so that a pan finds its NPCs there already.
const VIEW_MARGIN_M = 12;

/** The spectator's connection, and what it has learnt of the world. This outlasts a disconnect. */
export class Town {
  readonly client: Client;
  readonly wildlife: Wildlife;
  welcome: Welcome | undefined;
  bounds: Box = { lowX: 0, lowZ: 0, highX: 0, highZ: 0 };
  palette = new Palette([], []);
  level: Level | undefined;
  places: Place[] = [];
  /** Goes up whenever the level or the places change. */
  revision = 0;
  /** Whether the camera is too far out for single NPCs. */
  farOut = false;
  density: Density | undefined;
  /** Game seconds since midnight, as last drawn. */
  second = 12 * 3600;
  day = 1;

  private levelHash: bigint | undefined;
  private readonly askDensity: () => void;

  constructor(dial: Dial, token: string | undefined) {
    this.client = new Client(dial, { token, spectator: true, bytesPerSecond: BYTES_PER_SECOND });
    this.wildlife = new Wildlife(this.client);
    this.client.on("welcome", (welcome) => this.meet(welcome));
    this.client.on("places", (places) => this.addPlaces(places));
    this.askDensity = poll(
      1000,
      async () => {
        if (this.farOut) this.density = await this.client.density();
      },
      toast,
    );
  }

  /** Call once a frame. Returns the tick to draw. */
  advance(camera: Camera, nowMs: number): number {
    if (this.client.welcome) this.watch(camera.visible(), camera.scale, this.client.welcome);
    const tick = this.client.renderTick(nowMs);
    if (tick !== 0) ({ day: this.day, second: this.second } = this.client.gameTime(tick));
    return tick;
  }

  private watch(visible: Box, scale: number, welcome: Welcome): void {
    const wanted = boxRound([
      nearestIn(this.bounds, { x: visible.lowX, z: visible.lowZ }),
      nearestIn(this.bounds, { x: visible.highX, z: visible.highZ }),
    ]);
    const reachM = Math.max(wanted.highX - wanted.lowX, wanted.highZ - wanted.lowZ) / 2;
    const wasFarOut = this.farOut;
    // A player's density covers only its view, so a player keeps the view.
    const hasDensity = welcome.role !== ClientRole.PLAYER;
    this.farOut = hasDensity && (reachM > welcome.viewRangeMaxM || scale < BODIES_SCALE_MIN);
    if (this.farOut && !wasFarOut) this.askDensity();
    this.client.move({
      position: { ...centreOf(wanted), y: 0 },
      viewRangeM: this.farOut ? 1 : Math.min(reachM + VIEW_MARGIN_M, welcome.viewRangeMaxM),
    });
  }

  private meet(welcome: Welcome): void {
    const sameWorld = welcome.worldHash === this.welcome?.worldHash;
    this.welcome = welcome;
    this.bounds = boxRound([welcome.low, welcome.high].filter((corner) => corner !== undefined));
    this.palette = new Palette(welcome.roles, welcome.activities);
    if (!sameWorld) this.places = [];
    this.askForPlaces();
    if (this.levelHash === welcome.worldHash) return;
    this.client.outline().then((loops) => {
      this.level = new Level(loops);
      this.levelHash = welcome.worldHash;
      this.revision++;
    }, unlessDisconnected(toast));
  }

  private addPlaces(places: Place[]): void {
    if (places.length === 0) return;
    this.places.push(...places);
    this.revision++;
    this.askForPlaces();
  }

  private askForPlaces(): void {
    const left = Math.min(this.welcome?.placeCount ?? 0, PLACES_MAX) - this.places.length;
    if (left > 0) this.client.requestPlaces(this.places.length, left);
  }
}
