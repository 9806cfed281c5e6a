// Follow the service's predictions as they change.

import { get } from "./api.js";

const RETRY_MS = 5000;

/** `connected` is told whether the stream is up. A hidden tab lets go, since a browser has few connections a host. */
export function followPredictions(space, { prediction, removed = () => {}, connected = () => {} }, signal) {
  let source, retry;

  function close() {
    clearTimeout(retry);
    source?.close();
  }

  function open() {
    close();
    if (document.hidden || signal.aborted) return;
    source = new EventSource(space === null ? "events" : `events?${new URLSearchParams({ space })}`);
    source.addEventListener("prediction", (event) => prediction(JSON.parse(event.data)));
    source.addEventListener("removed", (event) => removed(JSON.parse(event.data).space));
    source.onopen = () => connected(true);
    source.onerror = async () => {
      close();
      const answer = await get("session").catch(() => null);
      if (answer?.role === null) return dispatchEvent(new Event("signedout"));
      connected(answer !== null);
      retry = setTimeout(open, RETRY_MS);
    };
  }

  document.addEventListener("visibilitychange", open, { signal });
  signal.addEventListener("abort", close);
  open();
}
