import { ClientRole, CloseReason, type Client, type Welcome } from "townsfolk-client";

import { byId, fill } from "../dom.js";
import { showWatchingOnly } from "./stats.js";

// The address would leave a token in the browser's history, and in any proxy's log.
const STORAGE_KEY = "townsfolk-token";
const GUEST_AVATAR_MIN = 2 ** 31;

/** The token that was given in this tab, if any. */
export function storedToken(): string | undefined {
  try {
    return sessionStorage.getItem(STORAGE_KEY) ?? undefined;
  } catch {
    // The browser allows this page no storage.
    return undefined;
  }
}

/** Asks for a token when the server wants one, and offers only what the role allows. */
export function followAccess(client: Client): void {
  const dialog = byId("token-dialog", HTMLDialogElement);
  const text = byId("token-text", HTMLInputElement);
  const button = byId("token", HTMLButtonElement);
  const ask = (reason: string): void => {
    fill(byId("token-reason", HTMLElement), reason);
    button.hidden = false;
    if (!dialog.open) dialog.showModal();
  };
  button.onclick = () => ask("Paste a token, or nothing to forget the last one.");
  byId("token-form", HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    const token = text.value.trim();
    text.value = "";
    // Text that is not a token may be a key, which must not be sent anywhere.
    if (!/^([\w-]+\.[\w-]+\.[\w-]+)?$/.test(token)) {
      ask("That is not a token, which has three parts with dots between them.");
      return;
    }
    sessionStorage.setItem(STORAGE_KEY, token);
    location.reload();
  };
  client.on("disconnect", ({ reason, detail }) => {
    if (reason === CloseReason.BAD_TOKEN || reason === CloseReason.TOKEN_EXPIRED) ask(detail);
  });
  client.on("welcome", showRole);
}

function showRole({ role, avatarId, expiresInS }: Welcome): void {
  const hasToken = expiresInS !== undefined;
  const steers = role === ClientRole.DIRECTOR;
  if (!steers) showWatchingOnly("only a director may inspect and steer");
  byId("token", HTMLElement).hidden = steers && !hasToken;
  // Walking takes a second connection, which would displace this one from the token's own avatar.
  byId("walk", HTMLButtonElement).disabled =
    hasToken && (role === ClientRole.SPECTATOR || avatarId < GUEST_AVATAR_MIN);
}
