import type { Camera } from "../camera.js";
import { daylightAt } from "../daylight.js";
import { contextOf } from "../dom.js";
import { grown, holds, type Box } from "../geometry.js";
import type { Town } from "../town.js";
import { siteOf, type Site } from "./places.js";
import { drawScenery } from "./scenery.js";

const MARGIN_PX = 192;
const LIGHT_STEP_S = 240;
// Between repaints, a zoom or a quick pan reuses the last picture.
const REST_MS = 150;

/** The scenery, repainted occasionally on its own canvas, which is moved under the crowd. */
export class Backdrop {
  namedSites: Site[] = [];
  private sites: Site[] = [];
  private painted: { view: Box; scale: number; revision: number; lightStep: number } | undefined;
  private restUntilMs = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {}

  update(town: Town, camera: Camera): void {
    const lightStep = Math.round(town.second / LIGHT_STEP_S);
    const startMs = performance.now();
    if (startMs >= this.restUntilMs && this.isStale(town, camera, lightStep)) {
      this.paint(town, camera, lightStep);
      // A large level is slow to paint, so repaints are spaced out to leave time for the frames.
      this.restUntilMs = performance.now() + Math.max(REST_MS, 3 * (performance.now() - startMs));
    }
    if (!this.painted) return;
    const { view, scale } = this.painted;
    const [left, top] = [camera.screenX(view.lowX), camera.screenY(view.lowZ)];
    this.canvas.style.transform = `translate(${left}px, ${top}px) scale(${camera.scale / scale})`;
  }

  private isStale(town: Town, camera: Camera, lightStep: number): boolean {
    const { painted } = this;
    if (painted?.revision !== town.revision) return true;
    if (painted.scale !== camera.scale || painted.lightStep !== lightStep) return true;
    const needed = grown(camera.visible(), MARGIN_PX / 4 / camera.scale);
    const corners = [
      { x: needed.lowX, z: needed.lowZ },
      { x: needed.highX, z: needed.highZ },
    ];
    return !corners.every((corner) => holds(painted.view, corner));
  }

  private paint(town: Town, camera: Camera, lightStep: number): void {
    const { level, welcome, bounds, revision } = town;
    if (!level || !welcome) return;
    if (this.painted?.revision !== revision) {
      this.sites = town.places.map(siteOf);
      this.namedSites = this.sites.filter((site) => site.place.name);
    }
    const { scale } = camera;
    const view = grown(camera.visible(), MARGIN_PX / scale);
    const [width, height] = [camera.width + 2 * MARGIN_PX, camera.height + 2 * MARGIN_PX];
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    const light = daylightAt(lightStep * LIGHT_STEP_S, welcome);
    drawScenery(contextOf(this.canvas), { level, sites: this.sites, bounds, light, view, scale });
    this.painted = { view, scale, revision, lightStep };
  }
}
