// A space's recent uploads, each with its report and a way to take it back.

import { may, remove } from "../api.js";
import { h } from "../dom.js";
import { confirmed, once, toast } from "../feedback.js";
import { inPageWords } from "../phrasing.js";
import { loaded } from "../views.js";
import { counted } from "../words.js";
import { entry } from "./blocks.js";
import { uploadReport } from "./upload-report.js";

export function uploadList(context) {
  function row({ id, at, report, can_undo: canUndo, why_not: whyNot }) {
    async function undo() {
      const consequence = `Its ${counted(report.stored, "new reading")} will be deleted, and any that it replaced come back.`;
      if (!(await confirmed("Undo this upload?", consequence, "Undo it"))) return;
      const { removed, restored } = await remove(context.path("uploads", id));
      toast(`Removed ${counted(removed, "reading")}, and brought back ${restored.toLocaleString("en")}.`);
    }
    const title = `${context.clock.moment(at)}: ${counted(report.stored, "new reading")}`;
    const why = whyNot && h("small.hint", inPageWords(whyNot));
    const button =
      may("admin") && canUndo && h(".row", h("button.small", { onclick: once(undo) }, "Undo this upload…"));
    return entry(id, h("details", h("summary", title), h(".stack", uploadReport(report, context.clock), why, button)));
  }

  function draw({ uploads }) {
    if (uploads.length) return h("ul.entries", uploads.map(row));
    const none = context.space.parent
      ? "None. A file for the whole home is listed in the home’s settings."
      : "None yet.";
    const last = context.space.last_upload;
    return last ? h("ul.entries", row({ at: last.at, report: last })) : h("p.hint", none);
  }
  return loaded(context.signal, context.edition, () => context.get("uploads"), draw);
}
