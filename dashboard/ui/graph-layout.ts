export interface GraphEdge {
  from: string;
  to: string;
  label?: string;
  isError?: boolean;
}

export const nodeSize = { width: 172, height: 48 };
const gap = { x: 48, y: 16 };
const laneHeight = 10;

/** A node, or the place where an edge crosses a column on its way. */
interface Slot {
  id?: string;
  parents: Slot[];
  x: number;
  /** Of its middle. */
  y: number;
}

/** Each node stands one column right of its furthest parent. Nodes in a cycle stay where they were first reached. */
function columnsOf(ids: string[], edges: GraphEdge[]): Map<string, number> {
  const columns = new Map(ids.map((id) => [id, 0]));
  const awaited = new Map(columns);
  const children = new Map(ids.map((id) => [id, [] as string[]]));
  for (const { from, to } of edges) {
    children.get(from)!.push(to);
    awaited.set(to, awaited.get(to)! + 1);
  }
  const order = ids.filter((id) => awaited.get(id) === 0);
  for (const id of order) {
    for (const child of children.get(id)!) {
      columns.set(child, Math.max(columns.get(child)!, columns.get(id)! + 1));
      awaited.set(child, awaited.get(child)! - 1);
      if (awaited.get(child) === 0) order.push(child);
    }
  }
  return columns;
}

const heightOf = (slot: Slot) => (slot.id === undefined ? laneHeight : nodeSize.height);

/** Puts each slot as near to the middle of its parents as its neighbours allow. */
function stack(column: Slot[]) {
  const wanted = new Map(
    column.map((slot) => [slot, slot.parents.reduce((sum, { y }) => sum + y / slot.parents.length, 0)]),
  );
  let floor = -Infinity;
  let drift = 0;
  for (const slot of column.sort((a, b) => wanted.get(a)! - wanted.get(b)!)) {
    slot.y = Math.max(wanted.get(slot)!, floor + heightOf(slot) / 2);
    floor = slot.y + heightOf(slot) / 2 + gap.y;
    drift += (slot.y - wanted.get(slot)!) / column.length;
  }
  for (const slot of column) slot.y -= drift;
}

function pathThrough([first, ...rest]: Slot[]): string {
  let path = `M${first!.x + nodeSize.width},${first!.y}`;
  let { y } = first!;
  for (const slot of rest) {
    const bend = slot.x - gap.x / 2;
    path += `C${bend},${y} ${bend},${slot.y} ${slot.x - 4},${slot.y}${slot.id === undefined ? `H${slot.x + nodeSize.width}` : ''}`;
    y = slot.y;
  }
  return path;
}

/** Lays a graph out from left to right. */
export function layOut(ids: string[], given: GraphEdge[]) {
  const known = new Set(ids);
  const edges = given.filter(({ from, to }) => known.has(from) && known.has(to));
  const columnOf = columnsOf(ids, edges);
  const columns: Slot[][] = [];
  function addSlot(column: number, id?: string): Slot {
    const slot = { id, parents: [], x: column * (nodeSize.width + gap.x), y: 0 };
    columns[column] ??= [];
    columns[column].push(slot);
    return slot;
  }
  const nodes = new Map(ids.map((id) => [id, addSlot(columnOf.get(id)!, id)]));
  const routes = edges.map((edge) => {
    const slots = [nodes.get(edge.from)!];
    for (let column = columnOf.get(edge.from)! + 1; column < columnOf.get(edge.to)!; column++)
      slots.push(addSlot(column));
    slots.push(nodes.get(edge.to)!);
    for (let at = 1; at < slots.length; at++) slots[at]!.parents.push(slots[at - 1]!);
    return { edge, slots };
  });
  columns.forEach(stack);

  const all = columns.flat();
  const top = all.reduce((least, slot) => Math.min(least, slot.y - heightOf(slot) / 2), Infinity);
  for (const slot of all) slot.y -= top;
  return {
    width: columns.length * (nodeSize.width + gap.x) - gap.x,
    height: all.reduce((most, slot) => Math.max(most, slot.y + heightOf(slot) / 2), 0),
    nodes: [...nodes].map(([id, { x, y }]) => ({ id, left: x, top: y - nodeSize.height / 2 })),
    edges: routes.map(({ edge, slots }) => ({
      ...edge,
      path: pathThrough(slots),
      labelAt: { x: slots[1]!.x - 6, y: slots[1]!.y - 6 },
    })),
  };
}
