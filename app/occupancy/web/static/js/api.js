// Calls to the service's JSON API. URLs are relative, so the page also works under a proxy's prefix.

const ROLES = ["read-only", "hub", "admin"];
const PATIENCE_MS = 120_000;
const MOST_READS = 3;

const waiting = [];
let reading = 0;

export const session = { role: null, csrf_token: null };

export class Refusal extends Error {
  /** `option` names the choice that would settle it, and `errors` are { field, message } for each value that was wrong. */
  constructor(status, detail, { option, errors } = {}) {
    super(detail);
    Object.assign(this, { status, option, errors });
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const may = (role) => ROLES.indexOf(session.role) >= ROLES.indexOf(role);

/** Home Assistant decodes a path once on its way here, so what would then end a segment is escaped twice. */
export function pathOf(...segments) {
  const path = segments.map(encodeURIComponent).join("/");
  return session.ingress ? path.replace(/%(2F|3F|23|25)/g, "%25$1") : path;
}

export const spacePath = (space, ...rest) => pathOf("spaces", space, ...rest);

/** Waits for its turn. A browser has six connections to a host, and slow charts must not take those of the live state. */
export async function get(path, query, signal) {
  if (reading < MOST_READS) reading++;
  else await new Promise((resolve) => waiting.push(resolve));
  try {
    return await getAtOnce(path, query, signal);
  } finally {
    if (waiting.length) waiting.shift()();
    else reading--;
  }
}

export const getAtOnce = (path, query, signal) => call("GET", path, { query, signal });
export const post = (path, body, query) => call("POST", path, { body, query });
export const put = (path, body) => call("PUT", path, { body });
export const patch = (path, body) => call("PATCH", path, { body });
export const remove = (path, query) => call("DELETE", path, { query });

async function call(method, path, { query = {}, body, signal }) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const search = String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
  const headers = method === "GET" ? {} : { "X-CSRF-Token": session.csrf_token ?? "" };
  if (body !== undefined && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const patience = !(body instanceof Blob) && AbortSignal.timeout(PATIENCE_MS); // a file may take any time to send
  const request = { method, headers, body, signal: AbortSignal.any([signal, patience].filter(Boolean)) };
  let response, text;
  try {
    response = await fetch(search ? `${path}?${search}` : path, request);
    text = await response.text();
  } catch (error) {
    throw signal?.reason?.name === "AbortError" ? signal.reason : new Refusal(0, "The service did not answer.");
  }
  const content = text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
  if (response.ok) return content;
  if (response.status === 401 && session.role) dispatchEvent(new Event("signedout"));
  throw new Refusal(response.status, content.detail ?? `The service answered ${response.status}.`, content ?? {});
}

/** For a removal: what has gone already needs no removing. */
export function unlessGone(error) {
  if (error.status !== 404) throw error;
}
