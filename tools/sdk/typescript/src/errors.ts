/** The server sent something that the protocol does not allow. */
export class ProtocolError extends Error {
  constructor(what: string) {
    super(`the server sent ${what}`);
    this.name = "ProtocolError";
  }
}
