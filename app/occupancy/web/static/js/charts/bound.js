// Each split that training tried, in order, and how far those that it kept raised the variational bound.

import { h, svg } from "../dom.js";
import { figure } from "../parts/blocks.js";
import { amount, whole } from "../words.js";

export function boundChart({ bound_trace: bounds, splits, converged }) {
  let total = 0;
  const tests = splits.map(({ outcome, gain }) => {
    const kept = outcome === "accepted";
    return { kept, rise: (total += kept ? gain : 0) };
  });
  const figures = h(
    ".figures",
    figure("Splits kept", `${whole(tests.filter((test) => test.kept).length)} of ${whole(tests.length)}`),
    bounds.length > 0 && figure("Final bound", `${amount(bounds.at(-1))} nats`),
    figure("The search", converged ? "Converged" : "Hit its limit"),
  );
  const none = "No split raised the bound, so this version has no more states than it started with.";
  return h(".stack", figures, total > 0 ? staircase(tests, total) : h("p.hint", none));
}

function staircase(tests, total) {
  const points = tests.map(({ rise }, i) => [(100 * (i + 1)) / tests.length, 100 - (100 * rise) / total]);
  const drawing = svg(
    "svg",
    {
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `The kept splits gained ${amount(total)} nats.`,
    },
    svg("polygon", { points: [[0, 100], ...points, [100, 100]].join(" ") }),
    svg("polyline", { points: [[0, 100], ...points].join(" ") }),
    points.map((point, i) => svg(tests[i].kept ? "path" : "path.dropped", { d: `M${point}h0` })),
  );
  const legend = h("span.legend", h("span.dot"), "Kept", h("span.dot.dropped"), "Not kept");
  return h(
    ".bound",
    h("small.hint.scale", h("span", `+${amount(total)}`), h("span", "0")),
    drawing,
    h(
      "small.hint.toolbar",
      h("span", "Gains of the bound in nats, added up over the splits as they were tried"),
      legend,
    ),
  );
}
