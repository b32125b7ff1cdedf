import type { Camera } from "./camera.js";
import { isForControl } from "./dom.js";
import type { Point } from "./geometry.js";

const DRAG_MIN_PX = 4;
const WHEEL_LINE_PX = 24;
const WAYS: Record<string, Point | undefined> = {
  KeyW: { x: 0, z: -1 },
  ArrowUp: { x: 0, z: -1 },
  KeyS: { x: 0, z: 1 },
  ArrowDown: { x: 0, z: 1 },
  KeyA: { x: -1, z: 0 },
  ArrowLeft: { x: -1, z: 0 },
  KeyD: { x: 1, z: 0 },
  ArrowRight: { x: 1, z: 0 },
};

export interface PointerListener {
  clicked(x: number, y: number): void;
  hovered(x: number, y: number): void;
  dragged(): void;
}

/** Dragging pans, and the wheel or a pinch zooms. */
export function listenToPointer(map: HTMLElement, camera: Camera, listener: PointerListener): void {
  const down = new Map<number, PointerEvent>();
  let draggedPx = 0;
  map.onpointerdown = (event) => {
    if (event.button !== 0) return;
    if (down.size === 0) draggedPx = 0;
    down.set(event.pointerId, event);
    map.setPointerCapture(event.pointerId);
  };
  map.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) {
      listener.hovered(event.x, event.y);
      return;
    }
    down.set(event.pointerId, event);
    draggedPx += Math.hypot(event.x - last.x, event.y - last.y);
    if (draggedPx < DRAG_MIN_PX) return;
    const other = [...down.values()].find((each) => each !== event);
    if (other) {
      const gap = (from: PointerEvent): number =>
        Math.hypot(from.x - other.x, from.y - other.y) + 1;
      camera.zoom(gap(event) / gap(last), other.x, other.y);
    } else {
      camera.pan(last.x - event.x, last.y - event.y);
    }
    listener.dragged();
  };
  map.onpointerup = (event) => {
    if (down.delete(event.pointerId) && draggedPx < DRAG_MIN_PX) listener.clicked(event.x, event.y);
  };
  map.onpointercancel = (event) => down.delete(event.pointerId);
  map.onwheel = (event) => {
    event.preventDefault();
    const pixels =
      event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
    camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.x, event.y);
  };
}

/** The keys that are held to walk or pan, and those that each do one thing. */
export class Keyboard {
  running = false;
  private readonly held = new Set<string>();

  constructor(shortcuts: Record<string, (() => void) | undefined>) {
    addEventListener("keydown", (event) => {
      this.running = event.shiftKey;
      if (isForControl(event)) return;
      const shortcut = shortcuts[event.key];
      if (WAYS[event.code]) this.held.add(event.code);
      else if (shortcut) shortcut();
      else return;
      event.preventDefault();
    });
    addEventListener("keyup", (event) => {
      this.running = event.shiftKey;
      this.held.delete(event.code);
    });
    addEventListener("blur", () => this.held.clear());
  }

  way(): Point {
    const sum = { x: 0, z: 0 };
    for (const code of this.held) {
      sum.x += WAYS[code]?.x ?? 0;
      sum.z += WAYS[code]?.z ?? 0;
    }
    return sum;
  }
}
