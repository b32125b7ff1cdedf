import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

export interface Sample {
  heapKib: number;
  descriptors: number;
  threads: number;
  stateKib: number;
}

// How far the last third's median may stand above the middle third's. The first is for warming up.
const GROWTH_MAX: Record<keyof Sample, (middle: number) => number> = {
  heapKib: (middle) => middle * 0.03,
  descriptors: () => 2,
  threads: () => 0,
  stateKib: (middle) => middle * 0.25,
};

export const countDescriptors = (pid: number): number => readdirSync(`/proc/${pid}/fd`).length;

export function takeSample(pid: number, stateFolder: string): Sample {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const field = (name: string): number =>
    Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)?.[1]);
  const stateBytes = readdirSync(stateFolder)
    .map((name) => statSync(join(stateFolder, name), { throwIfNoEntry: false })?.size ?? 0)
    .reduce((sum, bytes) => sum + bytes, 0);
  return {
    // The pages of the program's own file come and go as the kernel pleases.
    heapKib: field("RssAnon") + field("VmSwap"),
    descriptors: countDescriptors(pid),
    threads: field("Threads"),
    stateKib: Math.round(stateBytes / 1024),
  };
}

/** Prints the median of each third of the run, and names what has grown. */
export function findGrowth(samples: Sample[]): string[] {
  const third = samples.length / 3;
  return (Object.keys(GROWTH_MAX) as (keyof Sample)[]).flatMap((key) => {
    const [first = NaN, middle = NaN, last = NaN] = [0, 1, 2].map((part) => {
      const values = samples.slice(part * third, (part + 1) * third).map((sample) => sample[key]);
      return values.sort((a, b) => a - b)[values.length >> 1];
    });
    console.log(`${key} by thirds: ${first}, ${middle}, ${last}`);
    return last - middle <= GROWTH_MAX[key](middle)
      ? []
      : [`${key} grew from ${middle} to ${last}`];
  });
}
