import { ProtocolError } from "./errors.js";
import type { Closing } from "./events.js";
import { ClientRole } from "./generated/townsfolk/v1/role_pb.js";
import { CloseReason, type Welcome } from "./generated/townsfolk/v1/server_pb.js";
import { within, type Pose } from "./pose.js";
import {
  RequestError,
  Requests,
  type AnswerCase,
  type AnswerOf,
  type RequestKind,
} from "./requests.js";
import { Session, type SessionOptions } from "./session.js";
import type { Dial, Link } from "./transport.js";
import { SILENCE_S, View } from "./view.js";

// Timeouts count timer beats, so that a frozen page does not time out when it resumes.
const BEAT_MS = 100;
const RESUME_BEATS_MAX = 100;
const RETRY_MS = { first: 100, most: 3000 };
// The server closes a client that has more than this many requests unanswered.
const IN_FLIGHT_MAX = { director: 4096, others: 16 };
// Reconnecting is useless after these: the error would repeat, or we would replace the newer
// connection.
const FINAL_REASONS = [
  CloseReason.WRONG_VERSION,
  CloseReason.MALFORMED,
  CloseReason.OVERSIZED,
  CloseReason.BAD_VALUE,
  CloseReason.NOT_ALLOWED,
  CloseReason.BAD_TOKEN,
  CloseReason.REPLACED,
];

export interface ClientOptions extends Omit<SessionOptions, "token" | "relayed"> {
  /** A function is asked before each connection, and again half-way through its token's life. */
  token?: string | (() => string | Promise<string>);
  /** True unless given. */
  reconnect?: boolean;
  /** How long the link may be silent before it is given up: 5 unless given, and at least 3. */
  silenceS?: number;
}

/** The link to a server, which reconnects by itself, and the requests that go over it. */
export class Connection extends View {
  protected session: Session;
  private readonly requests = new Requests();
  private readonly beat: ReturnType<typeof setInterval>;
  private link: Link | undefined;
  private state: "waiting" | "dialling" | "open" | "welcomed" | "closed" = "waiting";
  private pose: Pose | undefined;
  private silentBeats = 0;
  private beatsAway = 0;
  private lastFailure = "";
  private renewAtMs = Infinity;
  private retryMs = RETRY_MS.first;
  private retry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly dial: Dial,
    private readonly options: ClientOptions = {},
  ) {
    super();
    this.session = this.newSession();
    this.on("welcome", (welcome) => this.meet(welcome));
    this.on("answer", (answer) => this.requests.settle(answer));
    this.connect();
    this.beat = setInterval(() => this.keepUp(), BEAT_MS);
  }

  /** The first call opens the view. Call it as often as you like: the latest is sent. */
  move(pose: Pose): void {
    this.pose = pose;
    if (this.welcome) this.session.move(within(this.welcome, pose));
  }

  /** Disconnects permanently. */
  close(): void {
    this.drop("the client was closed", true);
  }

  protected async ask<Case extends AnswerCase>(
    kind: RequestKind,
    expected: Case,
  ): Promise<AnswerOf<Case>> {
    const answer = this.requests.ask(kind, expected);
    if (this.state === "closed") this.requests.failAll("the client was closed");
    this.flush();
    return answer;
  }

  private newSession(): Session {
    const { token, ...rest } = this.options;
    const fixed = typeof token === "string" ? token : undefined;
    return new Session(this.forward, { ...rest, token: fixed });
  }

  private connect(): void {
    this.state = "dialling";
    this.silentBeats = 0;
    const { session } = this;
    const { token } = this.options;
    if (typeof token !== "function") {
      this.openLink();
      return;
    }
    Promise.resolve()
      .then(token)
      .then((fresh) => {
        session.token = fresh;
        if (session === this.session) this.openLink();
      })
      .catch((error: unknown) => {
        if (session === this.session) this.drop(`no token: ${String(error)}`);
      });
  }

  private openLink(): void {
    // A link that was dropped may still call its listener.
    const current = (): boolean => this.link === link;
    const link = this.dial({
      opened: () => {
        if (!current()) return;
        this.state = "open";
        this.flush();
      },
      received: (bytes) => {
        if (current()) this.receive(bytes);
      },
      ended: (detail) => {
        if (current()) this.drop(detail);
      },
    });
    this.link = link;
  }

  private meet(welcome: Welcome): void {
    if (this.pose) this.move(this.pose);
    if (this.state === "welcomed") return;
    this.state = "welcomed";
    this.retryMs = RETRY_MS.first;
    this.requests.resume(welcome.resumed);
    const { expiresInS } = welcome;
    this.renewAtMs = expiresInS === undefined ? Infinity : Date.now() + Number(expiresInS) * 500;
  }

  private keepUp(): void {
    const silentBeatsMax = (Math.max(this.options.silenceS ?? SILENCE_S, 3) * 1000) / BEAT_MS;
    if (this.state !== "waiting" && ++this.silentBeats > silentBeatsMax) {
      this.drop("the server fell silent");
    }
    this.beatsAway = this.state === "welcomed" ? 0 : this.beatsAway + 1;
    if (this.beatsAway > RESUME_BEATS_MAX)
      this.requests.failAll(`no connection: ${this.lastFailure}`);
    this.flush();
  }

  private async renew(): Promise<void> {
    const { session } = this;
    const { token } = this.options;
    this.renewAtMs = Infinity;
    if (typeof token !== "function") return;
    let waitMs = RETRY_MS.most;
    try {
      await this.ask({ case: "renew", value: { token: await token() } }, "done");
      waitMs = Math.max(Number(session.welcome?.expiresInS ?? 0) * 500, BEAT_MS);
    } catch (error) {
      // If the old token expires meanwhile, the next connection asks for another.
      if (error instanceof RequestError && error.refused) this.emit("refusal", error);
    }
    if (session === this.session) this.renewAtMs = Date.now() + waitMs;
  }

  private receive(bytes: Uint8Array): void {
    this.silentBeats = 0;
    const { session } = this;
    try {
      session.receive(bytes, performance.now());
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      if (session === this.session) this.drop(error.message);
      return;
    }
    if (session.closing && session === this.session) this.drop(session.closing.detail);
    // A hidden page's timers almost stop, so acknowledgements cannot wait for the beat.
    this.flush();
  }

  private flush(): void {
    if (this.state === "welcomed") {
      if (Date.now() >= this.renewAtMs) void this.renew();
      const limit = this.welcome?.role === ClientRole.DIRECTOR ? "director" : "others";
      for (const request of this.requests.release(IN_FLIGHT_MAX[limit])) {
        try {
          this.session.send({ case: "request", value: request });
        } catch (error) {
          this.requests.fail(request.requestId, error);
        }
      }
    } else if (this.state !== "open") {
      return;
    }
    const bytes = this.session.takeOutput(performance.now());
    if (bytes.length > 0) this.link?.send(bytes);
  }

  private isFinal({ reason }: Closing): boolean {
    if (this.options.reconnect === false || FINAL_REASONS.includes(reason)) return true;
    return reason === CloseReason.TOKEN_EXPIRED && typeof this.options.token !== "function";
  }

  private drop(detail: string, forGood = false): void {
    const { link, session, state } = this;
    if (state === "closed") return;
    const closing: Closing = session.closing ?? { reason: CloseReason.UNSPECIFIED, detail };
    const willRetry = !forGood && !this.isFinal(closing);
    this.state = willRetry ? "waiting" : "closed";
    this.lastFailure = closing.detail;
    this.link = undefined;
    link?.close();
    this.session = this.newSession();
    clearTimeout(this.retry);
    if (willRetry) this.retryLater();
    else clearInterval(this.beat);
    if (!willRetry || !this.options.resumeKey) this.requests.failAll(detail);
    session.end();
    if (state !== "waiting") this.emit("disconnect", closing, willRetry);
  }

  private retryLater(): void {
    // The delay is random, so that a restarted server's clients do not all reconnect at once.
    const waitMs = this.retryMs * (0.5 + Math.random() / 2);
    this.retryMs = Math.min(this.retryMs * 2, RETRY_MS.most);
    this.retry = setTimeout(() => this.connect(), waitMs);
  }
}
