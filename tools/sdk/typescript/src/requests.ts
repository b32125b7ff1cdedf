import type { MessageInitShape } from "@bufbuild/protobuf";

import { ProtocolError } from "./errors.js";
import {
  RefusalReason,
  type Answer,
  type RequestSchema,
} from "./generated/townsfolk/v1/request_pb.js";

// The server closes a client that has more than this many requests unanswered.
const IN_FLIGHT_MAX = 16;

export type RequestKind = NonNullable<MessageInitShape<typeof RequestSchema>["kind"]>;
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
  private lastId = 0;

  async ask<Case extends AnswerCase>(kind: RequestKind, expected: Case): Promise<AnswerOf<Case>> {
    const answer = await new Promise<Answer["kind"]>((resolve, reject) => {
      this.waiting.push({ kind, resolve, reject });
    });
    if (answer.case === "refusal") throw new RequestError(answer.value.reason, answer.value.detail);
    if (answer.case !== expected) throw new ProtocolError("the wrong kind of answer");
    return answer.value as AnswerOf<Case>;
  }

  /** Those that may be sent now. */
  *release(): Generator<{ requestId: number; kind: RequestKind }> {
    for (let next; this.inFlight.size < IN_FLIGHT_MAX && (next = this.waiting.shift()); ) {
      this.inFlight.set(++this.lastId, next);
      yield { requestId: this.lastId, kind: next.kind };
    }
  }

  settle({ requestId, kind }: Answer): void {
    this.inFlight.get(requestId)?.resolve(kind);
    this.inFlight.delete(requestId);
  }

  /** For one that could not be encoded, as a number in it is out of its type's range. */
  fail(requestId: number, cause: unknown): void {
    this.inFlight.get(requestId)?.reject(new RequestError(RefusalReason.BAD_VALUE, String(cause)));
    this.inFlight.delete(requestId);
  }

  failAll(detail: string): void {
    for (const pending of [...this.inFlight.values(), ...this.waiting.splice(0)]) {
      pending.reject(new RequestError(RefusalReason.UNSPECIFIED, detail));
    }
    this.inFlight.clear();
  }
}
