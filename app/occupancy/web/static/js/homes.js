// How the spaces nest: rooms in floors, and floors in homes. All spaces of one home share a model.

import { live } from "./live.js";

export const allSpaces = () => [...live.spaces.values()];

export const parentOf = (space) => live.spaces.get(space.parent);

export const childrenOf = (space) => allSpaces().filter(({ parent }) => parent === space.name);

export const isParent = (space) => childrenOf(space).length > 0;

export const topOf = (space) => (parentOf(space) ? topOf(parentOf(space)) : space);

/** The space and all that lies in it, each parent before its children. */
export const treeOf = (space) => [space, ...childrenOf(space).flatMap(treeOf)];

export const roomsOf = (space) => treeOf(space).filter((one) => !isParent(one));

export const jobOf = (space) => live.job(treeOf(topOf(space)));

/** Differs after any change that could alter the space's past answers. */
export const editionOf = (space) => live.edition(treeOf(topOf(space)));
