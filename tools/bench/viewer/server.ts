import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const PROGRAM = process.env.TOWNSFOLK_PROGRAM ?? "build/townsfolk";

/** `townsfolk serve` on free loopback ports, with its world in a folder of its own. */
export class Server {
  log = "";
  gamePort = 0;
  httpPort = 0;
  private readonly folder = mkdtempSync(join(tmpdir(), "townsfolk-"));
  private child: ChildProcess | undefined;

  constructor(private readonly options: string[] = []) {}

  get url(): string {
    return `http://127.0.0.1:${this.httpPort}/`;
  }

  get pid(): number {
    return this.child?.pid ?? NaN;
  }

  save(name: string, text: string): void {
    writeFileSync(join(this.folder, name), text);
  }

  /** A second start takes the same ports as the first. */
  async start(): Promise<void> {
    const ports = [
      "--listen",
      `127.0.0.1:${this.gamePort}`,
      "--http",
      `127.0.0.1:${this.httpPort}`,
    ];
    const child = spawn(PROGRAM, ["serve", this.folder, ...ports, ...this.options]);
    this.child = child;
    this.log = "";
    await new Promise<void>((resolve, reject) => {
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        this.log += text;
        if (/watch the town at .*\n/.test(this.log)) resolve();
      });
      child.on("error", reject);
      child.on("close", () => reject(new Error(`the server did not start:\n${this.log}`)));
    });
    this.gamePort = Number(/game clients on 127.0.0.1:(\d+)/.exec(this.log)?.[1]);
    this.httpPort = Number(/watch the town at https?:..127.0.0.1:(\d+)/.exec(this.log)?.[1]);
  }

  /** Gives its exit status, or null if a signal ended it. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    const { child } = this;
    if (child?.exitCode === null && child.signalCode === null && child.kill(signal)) {
      await once(child, "close");
    }
    return child?.exitCode ?? null;
  }

  async remove(): Promise<void> {
    await this.stop("SIGKILL");
    rmSync(this.folder, { recursive: true });
  }

  async metric(name: string): Promise<number> {
    const page = await (await fetch(`${this.url}metrics`)).text();
    return Number(
      page
        .split("\n")
        .find((line) => line.startsWith(`${name} `))
        ?.slice(name.length),
    );
  }
}
