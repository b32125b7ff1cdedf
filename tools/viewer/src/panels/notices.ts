import { CloseReason, type Client, type Status } from "townsfolk-client";

import { byId, element, fill } from "../dom.js";

const TOAST_MS = 5000;
let toastTimer: ReturnType<typeof setTimeout> | undefined;

export function toast(news: string | Error): void {
  const notice = byId("toast", HTMLElement);
  notice.textContent = typeof news === "string" ? news : news.message;
  notice.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (notice.hidden = true), TOAST_MS);
}

export function showConnection(client: Client): void {
  const notice = byId("connection", HTMLElement);
  client.on("welcome", () => (notice.hidden = true));
  client.on("disconnect", ({ reason, detail }, willRetry) => {
    if (reason === CloseReason.WORLD_RELOADED) {
      toast("The world was reloaded.");
      return;
    }
    notice.textContent = `${willRetry ? "Reconnecting" : "Disconnected"}: ${detail}`;
    notice.hidden = false;
  });
}

export function showReloadErrors({ reloadErrors, reloadErrorCount }: Status): void {
  const notice = byId("reload-errors", HTMLElement);
  const unlisted = reloadErrorCount - reloadErrors.length;
  const lines = unlisted > 0 ? [...reloadErrors, `The log has ${unlisted} more.`] : reloadErrors;
  notice.hidden = reloadErrorCount === 0;
  fill(
    notice,
    element("strong", "", "The world was not reloaded. The town goes on as it was."),
    element("ul", "", ...lines.map((line) => element("li", "", line))),
  );
}
