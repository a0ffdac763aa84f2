// Places a graph's nodes in rings around its centres, each behind the neighbour that leads to it.
// A force layout leaves a Mappe, which is nearly a star, too small to read.
const MARGIN_PX = { x: 60, y: 36 };
const PX_PER_NODE = 62;
const LEAST_RADIUS_PX = 190;
// Of the outer ring's radius.
const INNER_RING = 0.66;
const CENTRES_RING = 0.4;

export function rings(graph) {
  const centres = graph.nodes(".centre");
  const inner = centres.neighborhood("node").difference(centres);
  let outer = graph.nodes().difference(centres).difference(inner);
  const branches = inner.map((node) => {
    const leaves = node.neighborhood("node").intersection(outer);
    outer = outer.difference(leaves);
    return { node, leaves, slots: Math.max(1, leaves.length) };
  });
  branches.push(...outer.map((node) => ({ node, leaves: [], slots: 1 })));

  const slots = branches.reduce((sum, branch) => sum + branch.slots, 0);
  const share = branches.some((branch) => branch.leaves.length) ? INNER_RING : 1;
  const [width, height] = [graph.width() / 2 - MARGIN_PX.x, graph.height() / 2 - MARGIN_PX.y];
  const needed = Math.max(LEAST_RADIUS_PX, (slots * PX_PER_NODE) / (2 * Math.PI * share));
  const growth = Math.max(1, needed / ((width + height) / 2));
  const at = (turn, radius) => ({
    x: Math.cos(2 * Math.PI * turn) * radius * width * growth,
    y: Math.sin(2 * Math.PI * turn) * radius * height * growth,
  });

  const places = {};
  centres.forEach(
    (node, index) =>
      void (places[node.id()] = at(0.25 + index / centres.length, centres.length > 1 ? CENTRES_RING : 0)),
  );
  let taken = 0;
  for (const { node, leaves, slots: own } of branches) {
    places[node.id()] = at((taken + own / 2) / slots, share);
    leaves.forEach((leaf, index) => void (places[leaf.id()] = at((taken + index + 0.5) / slots, 1)));
    taken += own;
  }
  return places;
}
