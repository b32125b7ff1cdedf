import { createHmac } from "node:crypto";

import { checkAvatarId } from "./pose.js";

const KEY_FILE_HEADING = /^townsfolk-keys\s+(.*)$/;
const ROLES: readonly string[] = ["spectator", "player", "director"];
const SUBJECT_BYTES_MAX = 128;
const VIEW_RANGE_MAX_M = 250;
const VALID_FOR_MAX_S = 10 * 365 * 86_400;

export interface Claims {
  role: "spectator" | "player" | "director";
  /** The player's own number, from 1 to 2,147,483,647. Without one, it is a guest. */
  avatar?: number;
  /** The largest view range that the token allows. */
  rangeM?: number;
  /** Who the token is given to. */
  subject?: string;
  /** An hour unless given. */
  validForS?: number;
}

/** No message repeats any of the text, which is secret. */
function signingKey(keys: string): string {
  const lines = keys.split(/[\r\n]/).map((line) => line.trim());
  const entries = lines.filter((line) => line !== "" && !line.startsWith("#"));
  const heading = KEY_FILE_HEADING.exec(entries[0] ?? "");
  if (heading && heading[1] !== "1") throw new RangeError("this library reads townsfolk-keys 1");
  const key = entries[heading ? 1 : 0] ?? "";
  if (/^[!-~]{32,512}$/.test(key)) return key;
  throw new RangeError(
    "a key is 32 to 512 printable ASCII characters with no space: pass the text of a key file, " +
      "which `townsfolk token --key-file FILE --new-key` makes",
  );
}

/** `keys` is the text of the server's key file, whose first key signs. Keep it from players. */
export function mintToken(keys: string, claims: Claims): string {
  const { role, avatar, rangeM, subject, validForS = 3600 } = claims;
  if (!ROLES.includes(role)) throw new RangeError(`role must be one of ${ROLES.join(", ")}`);
  if (avatar !== undefined) checkAvatarId(avatar);
  if (rangeM !== undefined && !(rangeM >= 1 && rangeM <= VIEW_RANGE_MAX_M)) {
    throw new RangeError(`rangeM must be from 1 to ${VIEW_RANGE_MAX_M}`);
  }
  if (Buffer.byteLength(subject ?? "") > SUBJECT_BYTES_MAX) {
    throw new RangeError(`subject must have at most ${SUBJECT_BYTES_MAX} bytes`);
  }
  if (!(validForS > 0 && validForS <= VALID_FOR_MAX_S)) {
    throw new RangeError("validForS must be a number of seconds above 0, and at most ten years");
  }
  const exp = Math.ceil(Date.now() / 1000 + validForS);
  const signed = [
    { alg: "HS256", typ: "JWT" },
    { aud: "townsfolk", role, exp, avatar, range: rangeM, sub: subject },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${createHmac("sha256", signingKey(keys)).update(signed).digest("base64url")}`;
}
