// Choose the page from the address, and keep the header in step with the sign-in and the connection.

import { get, may, post, remove, session } from "./api.js";
import { fill, h } from "./dom.js";
import { clearToasts, failure, notice, once } from "./feedback.js";
import { live } from "./live.js";
import { addPage } from "./pages/add.js";
import { hubsPage } from "./pages/hubs.js";
import { keysPage } from "./pages/keys.js";
import { signInPage } from "./pages/sign-in.js";
import { spacePage } from "./pages/space.js";
import { spacesPage } from "./pages/spaces.js";
import "./shortcuts.js";
import { rebuilt, view } from "./views.js";

const PAGES = new Map([
  ["add", addPage],
  ["hubs", hubsPage],
  ["keys", keysPage],
]);
const RETRY_MS = 2000;

const page = document.getElementById("page");
let leaving = new AbortController();

async function show(message) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, section, escaped, tab = ""] = location.hash.split("/");
  const name = section === "spaces" && escaped ? unescaped(escaped) : null;
  const build = (inner) => (name ? spacePage(name, tab, inner) : (PAGES.get(section) ?? spacesPage)(inner));
  showAccount();
  live.opened = name;
  const synced = live.sync();
  if (name && !live.spaces?.has(name)) await synced; // it may have been made a moment ago
  if (signal.aborted) return;
  const focused = document.activeElement.id;
  const whenKnown = (inner) => (live.spaces ? build(inner) : h(".placeholder"));
  fill(page, session.role ? rebuilt(signal, () => live.spaces !== null, whenKnown) : signInPage(begin, message));
  scrollTo(0, 0);
  (document.getElementById(focused) ?? page.querySelector("[autofocus]") ?? page).focus({ preventScroll: true });
}

function unescaped(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // typed by hand, with a bare %
  }
}

function showAccount() {
  const signOut = once(async () => begin(await remove("session")));
  const link = (href, text) => h("a.button.quiet", { href }, text);
  fill(
    document.getElementById("account"),
    session.role && [
      !may("admin") && h("span.badge", `${session.role} key`),
      may("admin") && [link("#/hubs", "Hubs"), link("#/keys", "Keys")],
      link("docs", "API"),
      !session.ingress && h("button.quiet", { onclick: signOut }, "Sign out"),
    ],
  );
}

function begin(answer, message) {
  Object.assign(session, answer);
  if (session.role) live.start();
  else live.stop();
  clearToasts();
  return show(message);
}

async function start() {
  let present;
  try {
    present = await get("session");
  } catch (error) {
    fill(page, h("h1", "Waiting for the service"), failure(error));
    return setTimeout(start, RETRY_MS);
  }
  const token = location.hash.match(/^#\/link\/(.+)/)?.[1];
  if (token) history.replaceState(null, "", "#/");
  if (!token || present.role) return begin(present);
  return post("session-link", { token }).then(begin, (error) => begin(present, error.message));
}

function showTitle() {
  const title = [page.querySelector("h1")?.textContent, "Occupancy"].filter(Boolean).join(" · ");
  if (document.title !== title) document.title = title;
}

const outage = () =>
  live.outage && notice("bad", h("strong", "No connection. "), `${live.outage} This page keeps trying.`);

view(new AbortController().signal, outage, document.getElementById("outage"));
new MutationObserver(showTitle).observe(page, { childList: true, subtree: true });
addEventListener("hashchange", () => {
  clearToasts();
  if (location.hash.startsWith("#/link/")) start();
  else show();
});
addEventListener("signedout", () => begin({ role: null }, "Your sign-in has ended, or its key was revoked."));
start();
