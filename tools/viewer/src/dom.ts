export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** Strings become text, never markup. */
export function element(tag: string, className = "", ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function styled(target: HTMLElement, style: Partial<CSSStyleDeclaration>): HTMLElement {
  Object.assign(target.style, style);
  return target;
}

export function swatch(colour: string): HTMLElement {
  return styled(element("span", "swatch"), { background: colour });
}

/** Leaves the page alone if nothing would change, which keeps a reader's selection. */
export function fill(parent: HTMLElement, ...children: (Node | string)[]): void {
  const fresh = parent.cloneNode() as HTMLElement;
  fresh.append(...children);
  if (!fresh.isEqualNode(parent)) parent.replaceChildren(...fresh.childNodes);
}

export function setPressed(button: HTMLElement, pressed: boolean): void {
  button.setAttribute("aria-pressed", String(pressed));
}

/** Whether a key is meant for a control or for the browser, and not for the map. */
export function isForControl(event: KeyboardEvent): boolean {
  const { target } = event;
  const inField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  return inField || event.ctrlKey || event.metaKey || event.altKey;
}

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

export function newCanvas(width: number, height: number): CanvasRenderingContext2D {
  const canvas = document.createElement("canvas");
  canvas.width = Math.max(Math.ceil(width), 1);
  canvas.height = Math.max(Math.ceil(height), 1);
  return contextOf(canvas);
}
