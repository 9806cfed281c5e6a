// A space that stands alone, as one card of the list.

import { miniBand } from "../charts/mini-band.js";
import { breakable, h } from "../dom.js";
import { spaceLink } from "../links.js";
import { inPageWords } from "../phrasing.js";
import { loaded, view } from "../views.js";
import { liveBadge, liveDetail } from "./state.js";
import { sensorTroubles, troubleList } from "./troubles.js";

export function spaceCard(context) {
  const { name, signal } = context;
  const title = () => h("h2", h("a", { href: spaceLink(name) }, breakable(name)));
  const state = view(
    signal,
    () => [h("header", title(), liveBadge(context.space)), h("p.hint", liveDetail(context.space))],
    h(".now"),
  );
  const element = h("article.card.space", state);

  async function load() {
    const version = context.space.active_version;
    return version === null ? [] : (await context.get(["models", version])).flags;
  }
  const troubles = (flags) =>
    troubleList(context.space, [
      ...flags.map(({ message }) => inPageWords(message, context.clock)),
      ...sensorTroubles(context.space),
    ]);

  // Only a card that has come near the view loads its history.
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      element.append(
        loaded(signal, () => context.space.active_version, load, troubles),
        miniBand(context),
      );
    },
    { rootMargin: "100%" },
  );
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  return element;
}
