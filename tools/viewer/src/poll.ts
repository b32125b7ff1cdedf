import { RefusalReason, RequestError } from "townsfolk-client";

/** Ignores a request that failed because of a disconnect, which the page already shows. */
export function unlessDisconnected(handle: (error: RequestError) => void) {
  return (error: unknown): void => {
    if (!(error instanceof RequestError)) throw error;
    if (error.reason !== RefusalReason.UNSPECIFIED) handle(error);
  };
}

/** Asks again and again while the page is visible, never twice at once. Returns a way to ask now. */
export function poll(
  periodMs: number,
  ask: () => Promise<void>,
  refused: (error: RequestError) => void,
): () => void {
  // In a cluster, a district may be moving to another server.
  const unlessPassing = (error: RequestError): void => {
    if (error.reason !== RefusalReason.NOT_NOW) refused(error);
  };
  let asking = false;
  const askOnce = (): void => {
    if (asking || document.hidden) return;
    asking = true;
    void ask()
      .catch(unlessDisconnected(unlessPassing))
      .finally(() => (asking = false));
  };
  setInterval(askOnce, periodMs);
  return askOnce;
}
