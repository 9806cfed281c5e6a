// The service writes its messages for any caller. Here they come to name the page's own controls, on the local clock.

import { live } from "./live.js";
import { BROWSER_ZONE, clockIn } from "./time.js";
import { capital } from "./words.js";

const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;
const OPTION = /`?\b([a-z_]+)=('[^']*'|[^\s,;`]*[^\s,;.`])`?/g;
const FOR_OTHERS = /\b(?:GET|POST|PUT|PATCH|DELETE) \/|`occupancy /;

const pageClock = () => clockIn(live.spaces?.has(live.opened) ? live.spaces.get(live.opened).timezone : BROWSER_ZONE);

export const controlIn = (scope, name) => scope.querySelector(`.field [name="${CSS.escape(name)}"]`);

export const labelOf = (control) => `“${control.closest(".field").firstChild.textContent}”`;

/** `scope` is the element whose controls the message may be about. */
export function inPageWords(text, clock = pageClock(), scope = document) {
  function option(written, name, value) {
    const control = controlIn(scope, name);
    if (!control) return written;
    const choice = [...(control.options ?? [])].find((one) => one.value === value)?.text ?? value.replaceAll("'", "");
    return `“${choice}” under ${labelOf(control)}`;
  }

  const sentences = text.split(/(?<=\.) (?=[A-Z`])/).filter((sentence, i) => i === 0 || !FOR_OTHERS.test(sentence));
  return sentences
    .join(" ")
    .replace(TIME, (at) => clock.recent(at))
    .replace(OPTION, option);
}

/** What a refusal says, with each wrong value named by its control. */
export function refusalWords({ message, errors }, scope = document) {
  function sentence({ field, message: wrong }) {
    const control = controlIn(scope, field.split(".").at(-1));
    const said = wrong.replace(/\.?$/, ".");
    return control ? `${labelOf(control)}: ${said.replace(/^(Input|String) /, "It ")}` : capital(said);
  }
  return inPageWords(errors?.length ? errors.map(sentence).join(" ") : message, undefined, scope);
}
