// Rounds of questions, and the labels that a space has.

import { may } from "../api.js";
import { blank } from "../parts/blocks.js";
import { labelList } from "../parts/labels.js";
import { rounds } from "../parts/rounds.js";
import { noModel } from "../parts/training.js";
import { rebuilt, view } from "../views.js";

export function teachTab(context) {
  function asking(signal) {
    if (!may("hub")) return blank("This key can only read", "Sign in with a hub or admin key to teach.");
    if (!context.extent)
      return blank(
        "Nothing to ask about",
        "These rows have no times. Upload them under Settings with a column of true occupancy.",
      );
    if (context.space.active_version === null) return view(signal, () => noModel("No model to teach yet", context));
    return rounds(context.within(signal));
  }
  const key = () => [context.extent !== null, context.space.active_version !== null, context.space.timezone];
  return [rebuilt(context.signal, key, asking), labelList(context)];
}
