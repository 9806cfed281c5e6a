// The usual week: a table of days by hours.

import { h } from "../dom.js";
import { percent } from "../words.js";

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

const clockHour = (hour) => String(hour).padStart(2, "0");

/** `reading` is the text of the cell that was last touched or pointed at, which `onRead` is told. */
export function heatMap(shares, period, reading, onRead) {
  function cell(share, day, hour) {
    const text = share === null ? "no answer" : `${percent(share)} occupied`;
    const title = `${DAYS[day]} ${clockHour(hour)}:00, ${text}`;
    const attributes = { title, "aria-current": title === reading, style: { "--share": `${share * 100}%` } };
    return h(share === null ? "td.unknown" : "td", attributes, h("span.unseen", text));
  }
  const hours = shares[0].map((_, hour) =>
    h("th", { scope: "col" }, h(hour % 3 ? "span.unseen" : "span", clockHour(hour))),
  );
  const row = (hourly, day) =>
    h(
      "tr",
      h("th", { scope: "row" }, DAYS[day]),
      hourly.map((share, hour) => cell(share, day, hour)),
    );
  const read = ({ target }) => target.title && onRead(target.title);
  return [
    h("table.heat-map", { onpointerover: read }, h("thead", h("tr", h("td"), hours)), h("tbody", shares.map(row))),
    h(
      "small.hint.toolbar",
      h("span", { role: "status" }, reading ?? period),
      h("span.legend", "Never", h("span.ramp"), "Always"),
    ),
  ];
}
