// Text to take to another program.

import { h } from "../dom.js";
import { attempt, toast } from "../feedback.js";

export function copyable(label, text, ...tools) {
  const onclick = ({ currentTarget }) => attempt(() => copy(currentTarget.closest(".copyable").querySelector("pre")));
  const shown = h("pre", { tabindex: 0, role: "region", "aria-label": label }, text);
  return h(".copyable.stack", shown, h(".row", h("button.small", { type: "button", onclick }, "Copy"), tools));
}

async function copy(element) {
  // The clipboard API needs TLS or localhost, and a Raspberry Pi is usually neither.
  getSelection().selectAllChildren(element);
  if (navigator.clipboard) await navigator.clipboard.writeText(element.textContent);
  else if (!document.execCommand("copy")) return toast("The text is selected. Copy it with Ctrl+C.");
  getSelection().removeAllRanges();
  toast("Copied.");
}
