// Chooses the instances and wires of a reactor program to draw, as they are after some tag.
import {number} from './dom.js';

const BOXES = 30, CHILDREN = 16, ANCESTORS = 4, DEPTH = 8;

/** Which instances are alive, and which wires there are, after the tag with this index. */
export function structureAt(program, at) {
  const absent = new Set(), wires = new Map();
  for (const edit of program.edits) {
    const hasHappened = edit.at <= at;
    if (!edit.to) {
      if (edit.adds !== hasHappened) absent.add(edit.from);
    } else if (hasHappened) {
      const key = `${edit.owner.id} ${edit.text}`;
      if (edit.adds) wires.set(key, edit); else wires.delete(key);
    }
  }
  const isAlive = row => {
    let above = row;
    while (above && !absent.has(above)) above = above.dependants[0];
    return !above;
  };
  return {isAlive, childrenOf: row => row.needs.filter(child => !absent.has(child)), wires: [...wires.values()]};
}

/**
 * An open instance is a frame around its children, and around a box for its own ports.
 *
 * @param opened how many times each instance has been opened, by its id; 0 if it has been closed
 */
export function instances(program, at, selected, opened) {
  const {isAlive, childrenOf, wires} = structureAt(program, at);
  const path = [];
  for (let row = selected ?? program.main; row; row = row.dependants[0]) path.unshift(row);
  const living = path.filter(isAlive), top = living[Math.max(0, living.length - 1 - ANCESTORS)];
  const boxes = [], frames = [], boxOf = new Map();
  const pending = [{row: top, depth: 0}];
  for (const {row, frame, depth} of pending) {
    const children = childrenOf(row), times = opened.get(row.id);
    const isOpen = children.length > 0 && times !== 0 && (times > 0 || living.includes(row)
      || (depth < DEPTH && pending.length + Math.min(children.length, CHILDREN) <= BOXES));
    const inner = isOpen ? `frame ${row.id}` : frame;
    boxOf.set(row, {
      key: row.id, row, frame: inner, isOpen, inside: children.length,
      title: row === top ? row.name : row.name.slice(row.name.lastIndexOf('.') + 1),
    });
    boxes.push(boxOf.get(row));
    if (!isOpen) continue;
    frames.push({key: inner, frame});
    const room = CHILDREN * (times ?? 1);
    const [shown, rest] = _.partition(children.map((child, i) => ({child, i})), ({child, i}) => i < room || living.includes(child));
    shown.forEach(({child}) => pending.push({row: child, frame: inner, depth: depth + 1}));
    if (rest.length) {
      boxes.push({key: `more ${row.id}`, opens: row.id, frame: inner, title: `${number(rest.length)} more`, members: rest.map(({child}) => child)});
      rest.forEach(({child}) => boxOf.set(child, boxes.at(-1)));
    }
  }
  const arrows = wires
    .filter(wire => boxOf.get(wire.owner)?.isOpen && boxOf.has(wire.from) && boxOf.has(wire.to))
    .map(wire => ({
      from: boxOf.get(wire.from).key, to: boxOf.get(wire.to).key, wire, isDashed: wire.text.includes(' after '),
      label: wire.text.replace(/(^|-> )[^ .]+\./g, '$1').replace('->', '→'),
    }));
  // A child that no wire leads to is joined to its parent, whose reactions may set its inputs.
  const reached = new Set(arrows.map(arrow => arrow.to)), wired = new Set(arrows.map(arrow => `${arrow.from} ${arrow.to}`));
  for (const box of boxes) {
    const parent = boxOf.get((box.row ?? box.members[0]).dependants[0]);
    if (parent && !reached.has(box.key) && !wired.has(`${box.key} ${parent.key}`)) arrows.push({from: parent.key, to: box.key});
  }

  /** The box of an instance, or of the nearest one above it that is drawn. */
  const boxAround = row => {
    let above = row;
    while (above && !boxOf.has(above)) above = above.dependants[0];
    return boxOf.get(above);
  };
  return {boxes, frames, arrows, boxAround};
}
