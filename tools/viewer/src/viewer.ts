import { ClientRole, type Dial } from "townsfolk-client";

import { Avatar } from "./avatar.js";
import { Camera } from "./camera.js";
import { byId, setPressed } from "./dom.js";
import { centreOf } from "./geometry.js";
import { Keyboard, listenToPointer } from "./input.js";
import { TownMap } from "./map.js";
import { followAccess, storedToken } from "./panels/access.js";
import { ClockPanel } from "./panels/clock.js";
import { Inspector } from "./panels/inspector.js";
import { Legend } from "./panels/legend.js";
import { showConnection, showReloadErrors, toast } from "./panels/notices.js";
import { PopulationPanel } from "./panels/population.js";
import { showStats } from "./panels/stats.js";
import { poll } from "./poll.js";
import { Town } from "./town.js";

const STATUS_EVERY_MS = 500;
const PANELS_EVERY_MS = 200;
// Pixels to a metre.
const SCALE = { opening: 7, close: 14 };
const PAN_PX_S = 700;
const ZOOM_STEP = 1.4;
// After a longer gap, as in a hidden tab, the avatar and the camera do not leap.
const FRAME_MAX_S = 0.25;

/** Joins the town, the map, the panels and the input. */
export class Viewer {
  readonly camera = new Camera();
  readonly town: Town;
  readonly map: TownMap;
  readonly inspector: Inspector;
  readonly population: PopulationPanel;
  avatar: Avatar | undefined;
  private readonly clock: ClockPanel;
  private readonly keyboard: Keyboard;
  private lastFrameMs = 0;

  constructor(
    private readonly dial: Dial,
    opening: URLSearchParams,
  ) {
    const { camera } = this;
    const town = (this.town = new Town(dial, storedToken()));
    const map = (this.map = new TownMap(town, camera));
    const inspector = (this.inspector = new Inspector(town, () => this.zoomIn()));
    const askStatus = poll(STATUS_EVERY_MS, () => this.showStatus(), toast);
    this.clock = new ClockPanel(town, askStatus);
    this.population = new PopulationPanel(town);
    const legend = new Legend(town, map.crowd);
    setInterval(() => {
      if (!town.welcome) return;
      legend.show();
      this.clock.showTime();
    }, PANELS_EVERY_MS);

    showConnection(town.client);
    followAccess(town.client);
    town.client.on("welcome", () => (camera.bounds = town.bounds));
    const stopOpening = town.client.on("welcome", () => {
      stopOpening();
      this.open(opening);
      askStatus();
    });

    byId("walk", HTMLButtonElement).onclick = () => this.toggleAvatar();
    listenToPointer(map.canvas, camera, {
      clicked: (x, y) => {
        const npc = map.crowd.npcAt(x, y);
        if (npc) inspector.choose(npc.id);
      },
      hovered: (x, y) => map.hover(map.crowd.npcAt(x, y)),
      dragged: () => inspector.follow(false),
    });
    this.keyboard = new Keyboard({
      p: () => this.clock.togglePause(),
      ".": () => this.clock.step(),
      "/": () => byId("search-text", HTMLInputElement).focus(),
      "+": () => camera.zoom(ZOOM_STEP),
      "=": () => camera.zoom(ZOOM_STEP),
      "-": () => camera.zoom(1 / ZOOM_STEP),
      "0": () => {
        inspector.follow(false);
        camera.showWhole();
      },
      Escape: () => inspector.close(),
    });
  }

  frame(nowMs: number): void {
    const elapsedS = Math.min((nowMs - this.lastFrameMs) / 1000, FRAME_MAX_S);
    this.lastFrameMs = nowMs;
    const tick = this.town.advance(this.camera, nowMs);
    this.move(tick, elapsedS);
    this.map.draw({
      tick,
      paused: this.clock.paused,
      inspector: this.inspector,
      avatar: this.avatar,
    });
  }

  private open(opening: URLSearchParams): void {
    const number = (key: string, otherwise: number): number => {
      const value = parseFloat(opening.get(key) ?? "");
      return Number.isFinite(value) ? value : otherwise;
    };
    const { camera } = this;
    const { x, z } = centreOf(camera.bounds);
    camera.showWhole();
    const widthM = number("width", camera.width / Math.max(camera.scale, SCALE.opening));
    camera.lookAt({ x: number("x", x), z: number("z", z) }, camera.width / widthM);
    const npc = opening.get("npc");
    if (npc) this.inspector.choose(npc);
  }

  /** The keys walk the avatar if there is one, and otherwise pan. */
  private move(tick: number, elapsedS: number): void {
    const { camera, inspector, keyboard, town } = this;
    const way = keyboard.way();
    if (way.x !== 0 || way.z !== 0) inspector.follow(false);
    // A reload may have removed the ground under the avatar.
    if (this.avatar && !town.level?.isGround(this.avatar.position)) this.toggleAvatar();
    if (this.avatar && town.level) this.avatar.walk(town.level, way, keyboard.running, elapsedS);
    else camera.pan(way.x * PAN_PX_S * elapsedS, way.z * PAN_PX_S * elapsedS);
    const followed =
      (inspector.following ? inspector.position(tick) : undefined) ?? this.avatar?.position;
    if (followed) camera.glideTo(followed, elapsedS);
  }

  private toggleAvatar(): void {
    if (this.avatar) {
      this.avatar.client.close();
      this.avatar = undefined;
    } else {
      const start = this.town.level?.groundNear(this.camera);
      toast(
        start
          ? "Walk with W, A, S, D or the arrows. Shift runs."
          : "There is no ground near the middle of the map.",
      );
      if (!start) return;
      this.avatar = new Avatar(this.dial, storedToken(), start);
      this.inspector.follow(false);
      this.zoomIn();
    }
    setPressed(byId("walk", HTMLElement), this.avatar !== undefined);
  }

  private zoomIn(): void {
    this.camera.lookAt(this.camera, Math.max(this.camera.scale, SCALE.close));
  }

  private async showStatus(): Promise<void> {
    if (this.town.client.welcome?.role !== ClientRole.DIRECTOR) return;
    const status = await this.town.client.status();
    showStats(status);
    showReloadErrors(status);
    this.clock.showPace(status);
  }
}
