// The usual week: a table of days by hours.

import { h } from "../dom.js";
import { percent } from "../words.js";

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

const clockHour = (hour) => String(hour).padStart(2, "0");

export function heatMap(shares, period) {
  function cell(share, day, hour) {
    const text = share === null ? "no answer" : `${percent(share)} occupied`;
    const attributes = { title: `${DAYS[day]} ${clockHour(hour)}:00, ${text}`, style: { "--share": `${share * 100}%` } };
    return h(share === null ? "td.unknown" : "td", attributes, h("span.unseen", text));
  }
  const hours = shares[0].map((_, hour) => h("th", { scope: "col" }, h(hour % 3 ? "span.unseen" : "span", clockHour(hour))));
  const row = (hourly, day) => h("tr", h("th", { scope: "row" }, DAYS[day]), hourly.map((share, hour) => cell(share, day, hour)));
  return [
    h("table.heat-map", h("thead", h("tr", h("td"), hours)), h("tbody", shares.map(row))),
    h("small.hint.toolbar", h("span", period), h("span.legend", "Never", h("span.ramp"), "Always")),
  ];
}
