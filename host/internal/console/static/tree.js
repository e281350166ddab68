// The concept tree, and the columns that it folds into.
import { conceptLabeller, inNaturalOrder } from "./words.js";

/**
 * Returns a node for each concept, in order of id. A node knows its column in the matrix, its parent and its children.
 */
export function growTree(concepts) {
  const label = conceptLabeller(concepts);
  const nodes = concepts.map(({ id }, column) => ({ id, name: label(id), column, children: [] }));
  nodes.sort((a, b) => inNaturalOrder(a.id, b.id));
  const byID = new Map(nodes.map((node) => [node.id, node]));
  for (const node of nodes) {
    const parent = byID.get(concepts[node.column].parent);
    // A model's tree joined with a dataset's may have a cycle.
    if (parent && !lineage(parent).includes(node)) {
      node.above = parent;
      parent.children.push(node);
    }
  }
  return nodes;
}

/** Returns a node's ancestors, from the root down, and then itself. */
export function lineage(node) {
  const line = [];
  for (; node; node = node.above) line.unshift(node);
  return line;
}

/** Returns the nodes that keep accepts, with each that is open replaced by its children. */
export function unfold(nodes, isOpen, keep) {
  const visit = (node) => {
    const children = isOpen(node) ? node.children.filter(keep) : [];
    return children.length ? children.flatMap(visit) : [node];
  };
  return nodes.filter((node) => !node.above && keep(node)).flatMap(visit);
}

/** Returns how many levels can be opened before there are more columns than most. */
export function depthThatFits(nodes, keep, most) {
  const deepest = nodes.reduce((depth, node) => Math.max(depth, lineage(node).length - 1), 0);
  let depth = 0;
  while (depth < deepest && unfold(nodes, (node) => lineage(node).length <= depth + 1, keep).length <= most) depth++;
  return depth;
}
