import { defineConfig } from "@playwright/test";

import { launchOptions, VIEWPORT } from "../../tools/bench/viewer/browser.js";

export default defineConfig({
  workers: 1,
  reporter: "list",
  forbidOnly: true,
  // Generous, for a busy machine. No test waits for these unless it is failing.
  timeout: 120_000,
  expect: { timeout: 30_000 },
  projects: [
    { name: "sdk", testDir: "../tools/sdk/typescript", outputDir: "../../build/playwright/sdk" },
    { name: "engines", testDir: "../tools/engines", outputDir: "../../build/playwright/engines" },
    { name: "schemas", testDir: "../schemas", outputDir: "../../build/playwright/schemas" },
    {
      name: "viewer",
      testDir: ".",
      outputDir: "../../build/playwright/viewer",
      use: { viewport: VIEWPORT, launchOptions: launchOptions(), screenshot: "only-on-failure" },
    },
  ],
});
