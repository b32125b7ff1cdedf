import type { Body } from "townsfolk-client";

import { AVATAR_RANGE_M, type Avatar } from "./avatar.js";
import type { Camera } from "./camera.js";
import { daylightAt } from "./daylight.js";
import { byId, contextOf } from "./dom.js";
import { Backdrop } from "./draw/backdrop.js";
import { Crowd, PLAYER_COLOUR } from "./draw/crowd.js";
import { drawDensity } from "./draw/density.js";
import { WALK } from "./draw/figures.js";
import { drawHabitats } from "./draw/habitats.js";
import { drawExpressions, drawSenses } from "./draw/minds.js";
import {
  ACCENT,
  drawHalo,
  drawInterest,
  drawOpenEvent,
  drawPlaceNames,
  drawRoute,
  PLATE,
} from "./draw/overlays.js";
import { label } from "./draw/paint.js";
import { drawScenes } from "./draw/scenes.js";
import type { Point } from "./geometry.js";
import { pick } from "./palette.js";
import type { Inspector } from "./panels/inspector.js";
import { Speech } from "./speech.js";
import { titleOf } from "./text.js";
import type { Town } from "./town.js";

/** What a frame shows besides the town itself. */
export interface Moment {
  tick: number;
  paused: boolean;
  inspector: Inspector;
  avatar: Avatar | undefined;
}

/** Draws one frame of the town, layer by layer. */
export class TownMap {
  readonly canvas = byId("map", HTMLCanvasElement);
  readonly crowd = new Crowd();
  readonly speech: Speech;
  hovered: Body | undefined;
  private readonly context = contextOf(this.canvas);
  private readonly backdrop = new Backdrop(byId("backdrop", HTMLCanvasElement));

  constructor(
    private readonly town: Town,
    private readonly camera: Camera,
  ) {
    this.speech = new Speech(town.client);
    town.client.on("leave", (body) => {
      if (body === this.hovered) this.hover(undefined);
    });
    addEventListener("resize", () => this.fitWindow());
    this.fitWindow();
  }

  hover(npc: Body | undefined): void {
    this.hovered = npc;
    this.canvas.classList.toggle("over-npc", npc !== undefined);
  }

  draw({ tick, paused, inspector, avatar }: Moment): void {
    const { context, camera, town, crowd } = this;
    this.backdrop.update(town, camera);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    if (town.wildlife.census && town.welcome) {
      const { ambient } = daylightAt(town.second, town.welcome);
      drawHabitats(context, camera, town.wildlife.census, Math.max(...ambient) / 255);
    }
    if (town.farOut && town.density) drawDensity(context, camera, town.density);
    for (const event of town.client.replica.openEvents())
      drawOpenEvent(context, camera, event, paused ? 0 : tick);

    const chosenAt = inspector.position(tick);
    if (chosenAt) {
      this.drawSensesOf(inspector, chosenAt, tick);
      drawRoute(context, camera, [chosenAt, ...(inspector.npc?.route ?? [])]);
      drawHalo(context, camera, chosenAt);
    }
    crowd.locate(town, camera, tick, avatar?.id);
    drawScenes(context, camera, town.client, crowd.marks, tick);
    crowd.draw(context, town, camera.scale, tick, paused);
    drawPlaceNames(context, camera, this.backdrop.namedSites);
    if (crowd.heightPx > 0) drawExpressions(context, crowd.marks);
    if (avatar) this.drawAvatar(avatar, tick);

    const { npc } = inspector;
    if (npc && chosenAt) this.nameTag(titleOf(npc.name, npc.role, npc.npcId), chosenAt, ACCENT);
    if (this.hovered && this.hovered.id !== npc?.npcId) {
      const { name, role, id, activity, track } = this.hovered;
      this.nameTag(
        `${titleOf(name, role, id)} · ${activity || "on the way"}`,
        track.position(tick),
        "#fff",
      );
    }
    this.speech.draw(context, camera, tick, crowd.heightPx);
  }

  private drawSensesOf({ npc }: Inspector, at: Point, tick: number): void {
    const senses = npc?.mind?.senses;
    if (!senses || npc.indoors) return;
    // The stream is fresher than the inspector, so the senses turn with the figure.
    const anchor = this.town.client.replica.findNpc(npc.npcId)?.track.anchorAt(tick);
    drawSenses(this.context, this.camera, at, senses, (anchor ?? senses).headingRad);
  }

  private drawAvatar({ position, moving, headingRad, client }: Avatar, tick: number): void {
    const { context, camera } = this;
    drawInterest(context, camera, position, AVATAR_RANGE_M);
    const [x, y] = [camera.screenX(position.x), camera.screenY(position.z)];
    const posture = moving ? pick(WALK, Math.abs(tick) / 3) : "stand";
    this.crowd.figures.draw(context, x, y, PLAYER_COLOUR, 5, posture, headingRad);
    const about = `Your area of interest: ${client.replica.npcCount} NPCs within ${AVATAR_RANGE_M} m`;
    label(context, about, x, camera.screenY(position.z - AVATAR_RANGE_M), "#fff", PLATE);
    label(context, "You", x, y + 16, "#2a2233", "#fff");
  }

  private nameTag(text: string, { x, z }: Point, ink: string): void {
    const { camera } = this;
    label(
      this.context,
      text,
      camera.screenX(x),
      camera.screenY(z) - Math.max(this.crowd.heightPx, 6) - 14,
      ink,
      PLATE,
    );
  }

  private fitWindow(): void {
    this.camera.width = Math.max(innerWidth, 1);
    this.camera.height = Math.max(innerHeight, 1);
    this.canvas.width = this.camera.width * devicePixelRatio;
    this.canvas.height = this.camera.height * devicePixelRatio;
  }
}
