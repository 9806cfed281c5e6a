// Choose a file, and take a space's name from it.

import { Refusal } from "../api.js";
import { h } from "../dom.js";

/** `name` is a text field, which gets the file's name unless the user has typed another. */
export function fileField(label, hint, name) {
  const prompt = h("strong", "Drop a file here, or choose one");
  const chooser = h("input", { type: "file", required: true, "aria-label": label, onchange: chosen });
  let suggested = "";

  function chosen() {
    const [file] = chooser.files;
    if (!file) return;
    prompt.textContent = file.name;
    if (name?.value !== suggested) return;
    name.value = suggested = file.name.replace(/(\.occupancy.*|(\.\w+)+)$/, "").replaceAll("_", " ");
    name.dispatchEvent(new Event("input"));
  }

  /** To the service, a body of white space alone would mean "train again". */
  async function file() {
    const [one] = chooser.files;
    const start = await one
      .slice(0, 2 ** 16)
      .text()
      .catch(() => {
        throw new Refusal(422, "This file has changed or moved since you chose it. Choose it again.");
      });
    if (!start.trim()) throw new Refusal(422, "This file is empty.");
    return one;
  }
  return { element: h(".drop", chooser, prompt, h("span.hint", hint)), file };
}
