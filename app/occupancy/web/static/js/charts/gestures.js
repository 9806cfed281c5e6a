// Turn mouse, touch and keys on a timeline into pointing, selecting, zooming and panning.
// Places are shares of the plot's width, from 0 to 1.

const DRAG_PIXELS = 6;
const KEY_STEP = 1 / 96;

/** `act` has place(), point(place), leave(), select(from, to, done), clear(), zoom(factor, place) and pan(share). */
export function listen(surface, act) {
  const pointers = new Map();
  let [pressedAt, dragging, anchor] = [null, false, null];

  function placeOf(clientX) {
    const { left, width } = surface.getBoundingClientRect();
    return Math.min(Math.max((clientX - left) / width, 0), 1);
  }

  function pinch(event) {
    const [before, other] = [pointers.get(event.pointerId), [...pointers].find(([id]) => id !== event.pointerId)[1]];
    const [was, is] = [Math.abs(before - other), Math.abs(event.clientX - other)];
    if (Math.min(was, is) > 20) act.zoom(was / is, placeOf(other));
  }

  surface.onpointerdown = (event) => {
    if (event.button) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.clientX);
    [pressedAt, dragging, anchor] = [pointers.size === 1 ? event.clientX : null, false, null];
    if (pointers.size > 1) act.clear();
  };

  surface.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return act.point(placeOf(event.clientX));
    if (pointers.size > 1) pinch(event);
    pointers.set(event.pointerId, event.clientX);
    dragging ||= pressedAt !== null && Math.abs(event.clientX - pressedAt) > DRAG_PIXELS;
    if (dragging) act.select(placeOf(pressedAt), placeOf(event.clientX), false);
  };

  surface.onpointerup = (event) => {
    if (dragging) act.select(placeOf(pressedAt), placeOf(event.clientX), true);
    else if (pressedAt !== null) {
      act.clear();
      act.point(placeOf(event.clientX));
    }
    release(event);
  };

  surface.onpointercancel = (event) => {
    if (dragging) act.clear();
    release(event);
  };

  function release(event) {
    pointers.delete(event.pointerId);
    [pressedAt, dragging] = [null, false];
  }

  surface.onpointerleave = (event) => event.pointerType === "mouse" && act.leave();

  // A plain wheel is left to scroll the page. A touchpad's pinch arrives as the wheel with Ctrl.
  function wheel(event) {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      act.zoom(Math.exp(Math.min(Math.max(event.deltaY, -30), 30) / 100), placeOf(event.clientX));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
      act.pan(sideways / surface.clientWidth);
    else return;
    event.preventDefault();
  }
  surface.addEventListener("wheel", wheel, { passive: false });

  function move(by, extending) {
    const from = act.place();
    const to = Math.min(Math.max(from + by, 0), 1);
    if (extending) return act.select((anchor ??= from), to, true);
    anchor = null;
    act.clear();
    if (to === from) act.pan(by);
    act.point(to);
  }

  surface.onkeydown = (event) => {
    const keys = {
      ArrowLeft: () => move(-KEY_STEP, event.shiftKey),
      ArrowRight: () => move(KEY_STEP, event.shiftKey),
      PageUp: () => act.pan(-0.5),
      PageDown: () => act.pan(0.5),
      "+": () => act.zoom(0.5, act.place()),
      "=": () => act.zoom(0.5, act.place()),
      "-": () => act.zoom(2, act.place()),
      Escape: () => act.clear(),
    };
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.key.startsWith("Arrow")) anchor = null;
    keys[event.key]();
  };
}
