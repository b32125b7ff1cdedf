import type { MessageInitShape } from "@bufbuild/protobuf";

import { ProtocolError } from "./errors.js";
import type { OrderSchema } from "./generated/townsfolk/v1/order_pb.js";
import {
  RefusalReason,
  type Answer,
  type RequestSchema,
} from "./generated/townsfolk/v1/request_pb.js";

export type RequestKind = NonNullable<MessageInitShape<typeof RequestSchema>["kind"]>;
export type OrderKind = NonNullable<MessageInitShape<typeof OrderSchema>["kind"]>;
/** The fields of one kind of order, as a plain object. */
export type OrderOf<Case> = Exclude<
  Extract<OrderKind, { case: Case }>["value"],
  { $typeName: string }
>;
export type AnswerCase = NonNullable<Answer["kind"]["case"]>;
export type AnswerOf<Case> = Extract<Answer["kind"], { case: Case }>["value"];

/** The server refused a request, or (with the reason UNSPECIFIED) the connection ended first. */
export class RequestError extends Error {
  constructor(
    readonly reason: RefusalReason,
    detail: string,
  ) {
    super(detail);
    this.name = "RequestError";
  }

  /** If true, nothing was changed. If false, the request may or may not have been carried out. */
  get refused(): boolean {
    return this.reason !== RefusalReason.UNSPECIFIED && this.reason !== RefusalReason.FORGOTTEN;
  }
}

interface Pending {
  kind: RequestKind;
  resolve(answer: Answer["kind"]): void;
  reject(error: Error): void;
}

/** Pairs answers with their requests, and holds back those that the server would not take yet. */
export class Requests {
  private readonly waiting: Pending[] = [];
  private readonly inFlight = new Map<number, Pending>();
  private repeats: number[] = [];
  private lastId = 0;

  async ask<Case extends AnswerCase>(kind: RequestKind, expected: Case): Promise<AnswerOf<Case>> {
    const answer = await new Promise<Answer["kind"]>((resolve, reject) => {
      this.waiting.push({ kind, resolve, reject });
    });
    if (answer.case === "refusal") throw new RequestError(answer.value.reason, answer.value.detail);
    if (answer.case !== expected) throw new ProtocolError("the wrong kind of answer");
    return answer.value as AnswerOf<Case>;
  }

  /** The requests that may be sent now. */
  *release(inFlightMax: number): Generator<{ requestId: number; kind: RequestKind }> {
    for (const requestId of this.repeats.splice(0)) {
      const pending = this.inFlight.get(requestId);
      if (pending) yield { requestId, kind: pending.kind };
    }
    for (let next; this.inFlight.size < inFlightMax && (next = this.waiting.shift()); ) {
      this.lastId = (this.lastId + 1) >>> 0 || 1;
      this.inFlight.set(this.lastId, next);
      yield { requestId: this.lastId, kind: next.kind };
    }
  }

  /**
   * Call it for a new connection. Unanswered requests are repeated only if the server remembers
   * them.
   */
  resume(remembered: boolean): void {
    if (remembered) this.repeats = [...this.inFlight.keys()];
    else this.failInFlight("the connection ended, and the server no longer knows of the request");
  }

  settle({ requestId, kind }: Answer): void {
    this.inFlight.get(requestId)?.resolve(kind);
    this.inFlight.delete(requestId);
  }

  /**
   * For a request that could not be encoded, because it is too long or a number is out of range.
   */
  fail(requestId: number, cause: unknown): void {
    this.inFlight.get(requestId)?.reject(new RequestError(RefusalReason.BAD_VALUE, String(cause)));
    this.inFlight.delete(requestId);
  }

  failAll(detail: string): void {
    this.failInFlight(detail);
    for (const pending of this.waiting.splice(0)) {
      pending.reject(new RequestError(RefusalReason.UNSPECIFIED, detail));
    }
  }

  private failInFlight(detail: string): void {
    for (const pending of this.inFlight.values()) {
      pending.reject(new RequestError(RefusalReason.UNSPECIFIED, detail));
    }
    this.inFlight.clear();
  }
}
