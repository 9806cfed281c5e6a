// Paint one lane of a timeline. A lane's values each cover an equal step of its period.

/** `draw` gets the context, the size in device pixels, the left edge of a step, and the theme's colours. */
export function paint(canvas, period, steps, view, draw) {
  const scale = devicePixelRatio;
  const width = (canvas.width = Math.round(canvas.clientWidth * scale));
  const height = (canvas.height = Math.round(canvas.clientHeight * scale));
  const style = getComputedStyle(canvas);
  const step = (period.end - period.start) / steps;
  const x = (index) => Math.round(((period.start + index * step - view.start) / (view.end - view.start)) * width);
  draw({
    pen: canvas.getContext("2d"),
    width,
    height,
    scale,
    x,
    colour: (name) => style.getPropertyValue(`--${name}`),
  });
}

/** Each stretch of steps with the same key, as [first, stop, key], leaving out those whose key is null. */
function stretches(values, keyOf = (value) => value) {
  const found = [];
  values.forEach((value, index) => {
    if (value === null) return;
    const [last, key] = [found.at(-1), keyOf(value)];
    if (last?.[1] === index && last[2] === key) last[1]++;
    else found.push([index, index + 1, key]);
  });
  return found;
}

const knownStretches = (values) => stretches(values, () => true);

/** A bar as tall as each step's share, on a track that is left out where nothing is known. */
export const shareBars = (shares, ink, least) => (canvas) => {
  const { pen, height, x, colour } = canvas;
  pen.fillStyle = colour("track");
  for (const [first, stop] of knownStretches(shares)) pen.fillRect(x(first), 0, x(stop) - x(first), height);
  bars(shares, ink, least)(canvas);
};

export const bars =
  (shares, ink, least = 0) =>
  ({ pen, height, x, colour }) => {
    pen.fillStyle = colour(ink);
    for (const [first, stop, share] of stretches(shares)) {
      const tall = share && Math.ceil(height * (least + share * (1 - least)));
      pen.fillRect(x(first), height - tall, Math.max(x(stop) - x(first), 1), tall);
    }
  };

/** The mean as a line, inside the range that each step's values took. */
export const curve =
  ({ low, mean, high }, [bottom, top], ink) =>
  ({ pen, height, scale, x, colour }) => {
    const margin = 3 * scale;
    const y = (value) =>
      height - margin - (top > bottom ? (value - bottom) / (top - bottom) : 0) * (height - 2 * margin);
    Object.assign(pen, { strokeStyle: colour(ink), lineWidth: 1.4 * scale, lineJoin: "round" });
    for (const [first, stop] of knownStretches(mean)) {
      const along = (values) => [
        [x(first), y(values[first])],
        ...values.slice(first, stop).map((value, i) => [(x(first + i) + x(first + i + 1)) / 2, y(value)]),
        [x(stop), y(values[stop - 1])],
      ];
      pen.fillStyle = colour("track");
      pen.fillRect(x(first), 0, x(stop) - x(first), height);
      pen.fillStyle = colour(ink);
      pen.globalAlpha = 0.12;
      pen.fill(path([...along(mean), [x(stop), height], [x(first), height]]));
      pen.globalAlpha = 0.25;
      pen.fill(path([...along(high), ...along(low).reverse()]));
      pen.globalAlpha = 1;
      pen.stroke(path(along(mean)));
    }
  };

/** Occupied in the upper half and empty in the lower, so that colour is not the only sign. */
export const labelMarks =
  (labels) =>
  ({ pen, width, height, scale, x, colour }) => {
    pen.fillStyle = colour("track");
    pen.fillRect(0, 0, width, height);
    for (const [first, stop, occupied] of stretches(labels)) {
      const wide = Math.max(x(stop) - x(first), 4 * scale);
      pen.fillStyle = colour(occupied ? "accent" : "said-empty");
      pen.fillRect((x(first) + x(stop) - wide) / 2, occupied ? 0 : height / 2, wide, height / 2);
    }
  };

function path(points) {
  const line = new Path2D();
  for (const point of points) line.lineTo(...point);
  return line;
}
