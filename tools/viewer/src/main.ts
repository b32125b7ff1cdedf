import { webSocket } from "townsfolk-client";

import { Viewer } from "./viewer.js";

declare global {
  /** For the browser's console, the tests and the benchmark. */
  var viewer: Viewer;
}

const server = new URL(".", location.href.replace(/^http/, "ws"));
globalThis.viewer = new Viewer(webSocket(server.href), new URLSearchParams(location.search));

requestAnimationFrame(function onFrame(nowMs) {
  requestAnimationFrame(onFrame);
  viewer.frame(nowMs);
});
