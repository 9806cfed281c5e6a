// Calls to the service's JSON API. URLs are relative, so the page also works under a proxy's prefix.

const ROLES = ["read-only", "hub", "admin"];

export const session = { role: null, csrf_token: null };

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const may = (role) => ROLES.indexOf(session.role) >= ROLES.indexOf(role);

export const spacePath = (space, ...rest) => ["spaces", space, ...rest].map(encodeURIComponent).join("/");

export const get = (path, query, signal) => call("GET", path, { query, signal });
export const post = (path, body, query) => call("POST", path, { body, query });
export const put = (path, body) => call("PUT", path, { body });
export const patch = (path, body) => call("PATCH", path, { body });
export const remove = (path) => call("DELETE", path, {});

async function call(method, path, { query = {}, body, signal }) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const search = String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
  const headers = method === "GET" ? {} : { "X-CSRF-Token": session.csrf_token ?? "" };
  if (body !== undefined && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(search ? `${path}?${search}` : path, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Refusal(0, "The service does not answer. Is it running?");
  });
  const text = await response.text();
  const content = text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
  if (response.ok) return content;
  if (response.status === 401 && session.role) dispatchEvent(new Event("signedout"));
  throw new Refusal(response.status, content.detail ?? `The service answered ${response.status}.`);
}
