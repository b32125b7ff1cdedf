import { ClientRole, type Census, type Client } from "townsfolk-client";

import { poll } from "./poll.js";

const CENSUS_EVERY_MS = 500;
// When the history is this long, every other sample is dropped.
const SAMPLES_MAX = 240;

/** One moment of the history. Each list is by habitat, and `populations` then by species. */
export interface Sample {
  elapsedS: number;
  foodKg: number[];
  populations: number[][];
}

/** The habitats and species of the world, and their history since the page opened. */
export class Wildlife {
  /** Undefined in a world with no habitats, or for a client that may not ask. */
  census: Census | undefined;
  history: Sample[] = [];
  onChange: () => void = () => undefined;
  private worthAsking = false;
  private sampleEveryS = 0;

  constructor(client: Client) {
    const ask = poll(
      CENSUS_EVERY_MS,
      async () => {
        if (this.worthAsking) this.take(await client.census());
      },
      () => (this.worthAsking = false),
    );
    client.on("welcome", ({ role }) => {
      this.worthAsking = role === ClientRole.DIRECTOR;
      ask();
    });
  }

  mediumOf(species: string): string | undefined {
    return this.census?.species.find(({ name }) => name === species)?.medium;
  }

  private take(census: Census): void {
    const names = (each?: Census): string =>
      JSON.stringify([each?.habitats, each?.species].map((list) => list?.map(({ name }) => name)));
    if (names(census) !== names(this.census) || census.elapsedS < (this.census?.elapsedS ?? 0)) {
      [this.history, this.sampleEveryS] = [[], 0];
    }
    this.worthAsking = census.habitats.length > 0;
    this.census = this.worthAsking ? census : undefined;
    const { elapsedS, habitats } = census;
    if (elapsedS > (this.history.at(-1)?.elapsedS ?? -1) + this.sampleEveryS) {
      this.history.push({
        elapsedS,
        foodKg: habitats.map(({ foodKg }) => foodKg),
        populations: habitats.map(({ populations }) => populations),
      });
    }
    if (this.history.length >= SAMPLES_MAX) {
      this.history = this.history.filter((_, index) => index % 2 === 0);
      this.sampleEveryS = (elapsedS - (this.history[0]?.elapsedS ?? 0)) / this.history.length;
    }
    this.onChange();
  }
}
