// Choose the page from the address, and keep the header in step with the sign-in.

import { get, post, remove, session } from "./api.js";
import { fill, h } from "./dom.js";
import { attempt, clearToasts, notice, once } from "./feedback.js";
import { addPage } from "./pages/add.js";
import { homePage } from "./pages/home.js";
import { signInPage } from "./pages/sign-in.js";
import { spacePage } from "./pages/space.js";

const page = document.getElementById("page");
let leaving = new AbortController();

function pageAt(address, signal) {
  const [, section, name, tab = ""] = address.split("/");
  if (section === "spaces" && name) return spacePage(decodeURIComponent(name), tab, signal);
  return section === "add" ? addPage(signal) : homePage(signal);
}

async function show({ arriving = true, message } = {}) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  showAccount();
  let content;
  try {
    content = session.role ? await pageAt(location.hash, signal) : signInPage(begin, message);
  } catch (error) {
    const home = h("p", h("a", { href: "#/" }, "All spaces"));
    content = [h("h1", "This page cannot be shown"), notice("bad", error.message), home];
  }
  if (signal.aborted) return;
  const focused = document.activeElement.id;
  fill(page, content);
  document.title = `${page.querySelector("h1").textContent} · Occupancy`;
  if (arriving) scrollTo(0, 0);
  (document.getElementById(focused) ?? page.querySelector("[autofocus]") ?? page).focus({ preventScroll: true });
}

function showAccount() {
  const signOut = once(async () => begin(await remove("session")));
  fill(
    document.getElementById("account"),
    session.role && [
      session.role !== "admin" && h("span.badge", `${session.role} key`),
      h("a.button.quiet", { href: "docs" }, "API"),
      h("button.quiet", { onclick: signOut }, "Sign out"),
    ],
  );
}

function begin(answer, message) {
  Object.assign(session, answer);
  clearToasts();
  return show({ message });
}

async function start() {
  const token = location.hash.match(/^#\/link\/(.+)/)?.[1];
  if (token) history.replaceState(null, "", "#/");
  const present = await get("session");
  if (!token || present.role) return begin(present);
  return post("session/link", { token }).then(begin, (error) => begin(present, error.message));
}

addEventListener("hashchange", () => {
  clearToasts();
  if (location.hash.startsWith("#/link/")) attempt(start, page);
  else show();
});
addEventListener("refresh", () => show({ arriving: false }));
addEventListener("signedout", () => begin({ role: null }, "Your sign-in has ended, or its key was revoked."));
attempt(start, page);
