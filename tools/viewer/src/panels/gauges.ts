import { element } from "../dom.js";

/** A level from 0 to 1, with its name. */
export function gauge(name: string, value: number): HTMLElement {
  const meter = document.createElement("meter");
  meter.value = Number(value.toFixed(2));
  meter.setAttribute("aria-label", name);
  return element(
    "li",
    "",
    element("span", "", name),
    meter,
    element("span", "quiet", value.toFixed(2)),
  );
}
