// Every space at a glance.

import { get, may, spacePath } from "../api.js";
import { miniBand } from "../charts/mini-band.js";
import { breakable, fill, h } from "../dom.js";
import { attempt, notice } from "../feedback.js";
import { refresh, spaceLink } from "../links.js";
import { followPredictions } from "../live.js";
import { linkNotices } from "../parts/link-notices.js";
import { liveDetail, stateBadge } from "../parts/state.js";
import { isUnderWay } from "../parts/training.js";
import { Clock, DAY, extentOf } from "../time.js";
import { counted, shortName } from "../words.js";
import { waysToAdd } from "./add.js";

const POLL_MS = 3000;

export async function homePage(signal) {
  const { spaces } = await get("spaces", {}, signal);
  if (!spaces.length) return firstSteps(signal);
  const cards = new Map(spaces.map((space) => [space.name, spaceCard(space, signal)]));
  const [summary, offline] = [h("p.hint", counted(spaces.length, "space")), h("div")];
  const occupied = new Set();

  function prediction(answer) {
    if (!cards.has(answer.space)) {
      cards.set(answer.space, spaceCard({ name: answer.space, sensors: [] }, signal));
      grid.append(cards.get(answer.space).element);
    }
    cards.get(answer.space).show(answer);
    occupied[answer.occupied ? "add" : "delete"](answer.space);
    summary.textContent = `${occupied.size} of ${cards.size} occupied now`;
  }

  const connected = (up) => fill(offline, !up && notice("bad", "The service does not answer. These states may be old."));
  const grid = h(".spaces", [...cards.values()].map((card) => card.element));
  followPredictions(null, { prediction, removed: refresh, connected }, signal);
  const add = may("hub") && h("a.button", { href: "#/add" }, "Add a space");
  return [h("header.heading", h("div", h("h1", "Spaces"), summary), add), offline, linkNotices(signal), grid];
}

function firstSteps(signal) {
  const lead = "A space is a room, or a whole home. Give it some history, and it learns when people are there.";
  return [h("header.heading", h("div", h("h1", "Add your first space"), h("p.hint", lead))), waysToAdd([], signal)];
}

/** Only a card that has come near the view loads its history. */
function spaceCard(space, signal) {
  const [state, detail, history, troubles] = [h("div"), h("p.hint"), h(".history"), h("ul.troubles")];
  const title = h("h2", h("a", { href: spaceLink(space.name) }, breakable(space.name)));
  const element = h("article.card.space", h("header", title, state), detail, troubles, history);
  let [latest, seen, polling] = [null, false, 0];

  function showState() {
    if (!latest) return;
    fill(state, stateBadge(latest));
    fill(detail, liveDetail(latest, new Clock(space.timezone), extentOf(space)));
  }

  async function load(fresh) {
    if (fresh) space = await get(spacePath(space.name), {}, signal);
    const version = space.active_version;
    const [{ jobs }, model] = await Promise.all([
      get("jobs", { space: space.name, limit: 1 }, signal),
      version && get(spacePath(space.name, "models", version), {}, signal),
    ]);
    const lines = [
      ...jobs.filter((job) => job.status === "failed").map((job) => `Training failed. ${job.error}`),
      ...(model?.flags ?? []).map((flag) => flag.message),
      ...space.sensors
        .filter(({ health, excluded }) => health !== "ok" && !excluded)
        .map(({ name, health_detail }) => `${shortName(name)}: ${new Clock(space.timezone).localise(health_detail)}`),
    ];
    const more = lines.length > 3 ? [`And ${lines.splice(2).length} more`] : [];
    const learning = jobs.some(isUnderWay) && h("li.busy", "Learning…");
    fill(troubles, learning, [...lines, ...more].map((line) => h("li", h("span", line))));
    showState();
    const extent = extentOf(space);
    if (version && extent) fill(history, await miniBand(space, extent.end - DAY, extent.end, signal));
    clearTimeout(polling);
    if (learning || !version) polling = setTimeout(() => load(true).catch(() => {}), POLL_MS);
  }

  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    seen = true;
    attempt(() => load(space.active_version === undefined), history);
  }, { rootMargin: "100%" });
  observer.observe(element);

  function show(prediction) {
    const changed = latest && (latest.occupied !== prediction.occupied || latest.model_version !== prediction.model_version);
    latest = prediction;
    showState();
    if (seen && changed) attempt(() => load(true), history);
  }
  return { element, show };
}
