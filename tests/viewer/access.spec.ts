import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { expect, test } from "@playwright/test";

import { PROGRAM, Server } from "../../tools/bench/viewer/server.js";
import { NPCS, sweepTree, WORLD } from "./town.js";

// The certificate is made for this run, and so is in no store.
test.use({ ignoreHTTPSErrors: true });

test("over TLS the viewer asks for a token, keeps it out of sight, and follows its role", async ({
  page,
}) => {
  const folder = mkdtempSync(join(tmpdir(), "townsfolk-"));
  const [keys, certificate, key] = [join(folder, "keys"), join(folder, "c"), join(folder, "k")];
  const run = (program: string, words: string, ...files: string[]): string =>
    execFileSync(program, [...words.split(" "), ...files], { encoding: "utf8", stdio: "pipe" });
  const mint = (words: string): string => run(PROGRAM, `token ${words} --key-file`, keys);
  const server = new Server(["--key-file", keys, "--tls-cert", certificate, "--tls-key", key]);
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("websocket", (socket) => addresses.push(socket.url()));
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const give = async (token: string): Promise<void> => {
    await page.getByLabel("Token", { exact: true }).fill(token.trim());
    await button("Connect").click();
  };
  const drawn = (): Promise<number> =>
    page.evaluate(() => viewer.map.crowd.marks.length).catch(() => 0);

  try {
    mint("--new-key");
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
    run("openssl", request, "-keyout", key, "-out", certificate);
    server.save("world.yaml", WORLD);
    server.save("sweep.yaml", sweepTree("broom"));
    await server.start();
    await page.goto(server.url.replace("http:", "https:"));
    await expect(page.getByRole("dialog")).toContainText("needs a token");
    await give("no token");
    await expect(page.getByRole("dialog")).toContainText("not a token");
    await give("eyJ.eyJ.forged");
    await expect(page.getByRole("dialog")).toContainText("not signed");

    await give(mint("--role spectator"));
    await expect(page.getByLabel("Statistics")).toContainText("Watching only");
    await expect.poll(drawn).toBe(NPCS);
    await expect(button("Pause")).toBeDisabled();
    await expect(button("Walk")).toBeDisabled();

    // The screen is wider than this range, and a player gets no density of the town.
    await button("Token").click();
    await give(mint("--role player --range 5"));
    await expect
      .poll(() => page.evaluate(() => viewer.town.client.welcome?.viewRangeMaxM).catch(() => 0))
      .toBe(5);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    expect(await page.evaluate(() => viewer.town.farOut)).toBe(false);

    await button("Token").click();
    await give(mint("--role director"));
    await expect(page.getByLabel("Statistics")).toContainText("1 client");
    await expect.poll(drawn).toBe(NPCS);
    await button("Walk").click();
    await expect(page.getByLabel("Statistics")).toContainText("2 clients");
    await button("Pause").click();
    await expect
      .poll(() => page.evaluate(async () => (await viewer.town.client.status()).paused))
      .toBe(true);

    expect(addresses).toContainEqual(expect.stringMatching(/^wss:/));
    expect([...addresses, page.url(), server.log].join()).not.toContain("eyJ");
  } finally {
    await server.remove();
    rmSync(folder, { recursive: true });
  }
});
