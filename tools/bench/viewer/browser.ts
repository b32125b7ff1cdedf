import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import type { LaunchOptions } from "@playwright/test";

export const VIEWPORT = { width: 1280, height: 720 };

/** For the system's Chromium: $CHROMIUM, or else `chromium` on the PATH. */
export function launchOptions(): LaunchOptions {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"));
  return {
    executablePath: process.env.CHROMIUM ?? onPath.find((file) => existsSync(file)) ?? "chromium",
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  };
}
