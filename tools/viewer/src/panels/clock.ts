import type { PropertyValue, Status, Welcome } from "townsfolk-client";

import { daylightAt } from "../daylight.js";
import { byId, fill, setPressed } from "../dom.js";
import { css } from "../palette.js";
import { unlessDisconnected } from "../poll.js";
import { DAY_S, timeOfDay } from "../text.js";
import type { Town } from "../town.js";
import { toast } from "./notices.js";

const SPEEDS = [1, 2, 5, 10, 30, 60];

function skyGradient(welcome: Welcome): string {
  const stops = Array.from({ length: 49 }, (_, half) => {
    const [red, green, blue] = daylightAt((half * 1800) % DAY_S, welcome).ambient;
    return css([red, green * 0.9, Math.min(blue, 150)]);
  });
  return `linear-gradient(90deg, ${stops.join(", ")})`;
}

const CALENDAR_NAMES = ["weekday", "season", "weather", "occasions"];

/** The calendar, and then the other values that the world shows. */
function describeWorld(values: ReadonlyMap<string, PropertyValue>): string {
  const date = CALENDAR_NAMES.flatMap((name) => String(values.get(name) ?? "").split(","));
  const others = [...values].filter(
    ([name, value]) => !CALENDAR_NAMES.includes(name) && value !== "",
  );
  return [...date, ...others.map(([name, value]) => `${name}: ${value}`)]
    .filter(Boolean)
    .join(" · ");
}

/** Shows the time, and pauses, steps, speeds up and sets it. */
export class ClockPanel {
  paused = false;
  private readonly time = byId("time", HTMLInputElement);
  private readonly slider = byId("day-slider", HTMLInputElement);
  private readonly speed = byId("speed", HTMLSelectElement);
  private readonly pause = byId("pause", HTMLButtonElement);
  private sliding = false;

  constructor(
    private readonly town: Town,
    private readonly steered: () => void,
  ) {
    const { client } = town;
    client.on("welcome", (welcome) => {
      fill(byId("world-name", HTMLElement), welcome.worldName || "Townsfolk");
      document.title = [welcome.worldName, "Townsfolk"].filter(Boolean).join(" · ");
      this.slider.style.background = skyGradient(welcome);
    });
    this.speed.append(...SPEEDS.map((speed) => new Option(`${speed}×`, String(speed))));
    this.speed.onchange = () => {
      this.steer(client.setPace({ speed: Number(this.speed.value) }));
      this.speed.blur();
    };
    this.pause.onclick = () => this.togglePause();
    byId("step", HTMLButtonElement).onclick = () => this.step();
    this.time.onfocus = () => this.time.select();
    this.time.onkeydown = ({ key }) => {
      if (key === "Enter") this.steer(client.setClock(this.time.value));
      if (key === "Enter" || key === "Escape") this.time.blur();
    };
    this.slider.oninput = () => {
      this.sliding = true;
      this.time.value = timeOfDay(this.slider.valueAsNumber * 60);
    };
    this.slider.onchange = () => this.steer(client.setClock(this.time.value));
    this.slider.onpointerup = () => this.slider.blur();
    this.slider.onblur = () => (this.sliding = false);
  }

  togglePause(): void {
    this.paused = !this.paused;
    this.steer(this.town.client.setPace({ paused: this.paused }));
  }

  step(): void {
    this.steer(this.town.client.step());
  }

  showTime(): void {
    const { day, second } = this.town;
    fill(byId("day", HTMLElement), `Day ${day}`);
    const values = this.town.client.replica.worldProperties;
    fill(byId("calendar", HTMLElement), describeWorld(values));
    if (this.sliding) return;
    this.slider.valueAsNumber = second / 60;
    if (document.activeElement !== this.time) this.time.value = timeOfDay(second);
  }

  showPace({ paused, speed }: Status): void {
    this.paused = paused;
    setPressed(this.pause, paused);
    if (document.activeElement === this.speed) return;
    // Another client, or a server that could not keep up, may have chosen one that is not listed.
    this.speed.value = String(speed);
    if (this.speed.value === "")
      this.speed.add(new Option(`${speed}×`, String(speed), false, true));
  }

  private steer(order: Promise<void>): void {
    void order.then(this.steered, unlessDisconnected(toast)).finally(() => (this.sliding = false));
  }
}
