// Chooses the boxes and arrows around a computation, and folds many of a kind into a group.
import {number} from './dom.js';
import {byUrgency, fullName, rows} from './model.js';

/** A run of so few is drawn whole. Otherwise, the drawing stops growing at about that many boxes. */
const BOXES = 24;
const REACH = 3, UNFOLDED = 6, SINGLED_OUT = 3, MOST_GROUPS = 6, OPENED_AT_ONCE = 12;

/** The length of the longest chain beneath each row. Rows of one height cannot need each other. */
const heights = _.once(() => {
  const all = new Int32Array(rows.length), waiting = rows.map(row => row.needs.length);
  const ready = rows.filter(row => !row.needs.length);
  for (const row of ready) {
    for (const dependant of row.dependants) {
      all[dependant.index] = Math.max(all[dependant.index], all[row.index] + 1);
      if (--waiting[dependant.index] === 0) ready.push(dependant);
    }
  }
  return all;
});

/** What the items of a sweep, or the calls of an operator, have in common. */
const familyOf = row => /^[^[( ]+(?=[[(])/.exec(row.name)?.[0] ?? row.operator;

/**
 * @param opened how many times each group has been opened, by its key
 * @returns boxes that have a row, or members, or neither if they stand for what the page leaves out
 */
export function neighbourhood(selected, opened) {
  const boxes = [], boxOf = new Map(), arrows = [];
  const single = row => {
    boxOf.set(row, {key: row.id, row, title: fullName(row)});
    boxes.push(boxOf.get(row));
  };
  const join = (from, side, box) => from && arrows.push(side === 'needs' ? {from: box.key, to: from.key} : {from: from.key, to: box.key});

  function group(from, side, kind, members, isMixed) {
    const key = `${from?.key} ${side} ${kind}`;
    const shown = Math.min(members.length, OPENED_AT_ONCE * (opened.get(key) ?? 0));
    const rest = members.length - shown > 1 ? members.slice(shown) : [];
    members.slice(0, members.length - rest.length).forEach(single);
    if (!rest.length) return;
    const box = {key, members: rest, isMixed, title: `${number(rest.length)} ${isMixed ? 'others' : `× ${familyOf(rest[0])}`}`};
    boxes.push(box);
    rest.forEach(row => boxOf.set(row, box));
    if (isMixed) join(from, side, box);
  }

  /** Gives some rows boxes, and returns the new ones. */
  function add(from, side, some) {
    const before = boxes.length, fresh = [...new Set(some)].filter(row => !boxOf.has(row)).sort(byUrgency);
    const kinds = d3.groups(fresh, row => `${row.status} ${heights()[row.index]} ${familyOf(row)}`);
    if (fresh.length <= UNFOLDED) fresh.forEach(single);
    else {
      for (const [kind, members] of kinds.slice(0, MOST_GROUPS)) {
        if (members.length <= SINGLED_OUT) members.forEach(single);
        else group(from, side, kind, members, false);
      }
      group(from, side, 'others', kinds.slice(MOST_GROUPS).flatMap(([, members]) => members), true);
    }
    return boxes.slice(before);
  }

  const membersOf = box => box.row ? [box.row] : box.isMixed ? [] : box.members ?? [];

  if (rows.length <= BOXES) rows.forEach(single);
  else {
    const tops = rows.filter(row => !row.dependants.length && !row.hasOmittedDependants);
    const start = add(null, 'needs', selected ? [selected] : tops.length ? tops : rows.slice(0, 1));
    const room = BOXES + OPENED_AT_ONCE * d3.sum(opened.values());
    const pending = start.flatMap(box => (selected ? ['needs', 'dependants'] : ['needs']).map(side => ({box, side, distance: 0})));
    for (const {box, side, distance} of pending) {
      if (boxes.length >= room && !(selected && distance === 0)) break;
      const added = add(box, side, membersOf(box).flatMap(row => row[side]));
      if (distance + 1 < REACH || boxes.length < BOXES / 3) added.forEach(each => pending.push({box: each, side, distance: distance + 1}));
    }
  }

  for (const box of [...boxes]) {
    const members = membersOf(box), ends = new Map();
    for (const row of members) {
      for (const need of row.needs) {
        const other = boxOf.get(need);
        if (other && !other.isMixed && (other !== box || box.row)) ends.set(other, need === row.link);
      }
    }
    ends.forEach((isDashed, other) => arrows.push({from: other.key, to: box.key, isDashed}));
    box.hasMore = members.some(row => row.omittedNeeds || row.hasOmittedDependants
      || row.needs.some(other => !boxOf.has(other)) || row.dependants.some(other => !boxOf.has(other)));
    if (box.row && (box.row === selected || (!selected && box === boxes[0]))) {
      for (const [side, title] of [['needs', box.row.omittedNeeds && `${number(box.row.omittedNeeds)} more`], ['dependants', box.row.hasOmittedDependants && 'more']]) {
        if (title) {
          boxes.push({key: `omitted ${side}`, title, subtitle: 'not in this page'});
          join(box, side, boxes.at(-1));
        }
      }
    }
  }
  return {boxes, arrows};
}
