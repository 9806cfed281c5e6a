// The page's own addresses.

export const spaceLink = (name, tab = "") => `#/spaces/${encodeURIComponent(name)}${tab && `/${tab}`}`;

/** Like following a link, but it also draws the page anew if that is where we are. */
export function go(address) {
  if (location.hash !== address) history.pushState(null, "", address);
  dispatchEvent(new Event("hashchange"));
}
