// Which rows the search and the filters leave, and in what order.
import {causeInBrief, causes, byUrgency, hasRun, rows} from './model.js';

const LEAST_HASH = 4, HASH_KEPT = 12;
const collator = new Intl.Collator('en', {numeric: true});

const reasons = causes.map(causeInBrief);
export const reasonOf = row => !hasRun(row) || !row.causes.length ? ''
  : reasons[row.causes[0]] + (row.causes.length > 1 ? ` (+${row.causes.length - 1})` : '');

/** Each puts first what one would look for first. */
const ORDERS = {
  status: byUrgency,
  name: (a, b) => collator.compare(a.name, b.name),
  operator: (a, b) => collator.compare(a.operator, b.operator),
  cause: (a, b) => !reasonOf(a) - !reasonOf(b) || (a.causes[0] ?? 0) - (b.causes[0] ?? 0),
  start: (a, b) => a.start === b.start ? 0 : a.start < b.start ? -1 : 1,
  time: (a, b) => b.time - a.time,
  id: (a, b) => collator.compare(a.id, b.id),
};

const sorted = _.memoize(order => {
  const compare = Object.hasOwn(ORDERS, order.replace('-', '')) ? ORDERS[order.replace('-', '')] : byUrgency;
  return [...rows].sort(order.startsWith('-') ? (a, b) => compare(b, a) : compare);
});

const texts = rows.map(row => `${row.name}\n${row.aliases.join('\n')}\n${row.gist}\n${row.operator}\n${row.status}\n${reasonOf(row)}`.toLowerCase());

/** A word is part of some text of the row, or its id, or the start of one of its hashes. */
function testOf(word) {
  const hex = word.replace(/^thunk:/, '');
  const hash = hex.length >= LEAST_HASH && /^[0-9a-f]+$/.test(hex) ? hex.slice(0, HASH_KEPT) : null;
  return row => texts[row.index].includes(word) || row.id === word
    || (hash !== null && (row.hashes.startsWith(hash) || row.hashes.includes(' ' + hash)));
}

let latest = {};

/** {list, has, isAll} for a state of the page. It is the same object while those are the same. */
export function matchesOf({q = '', status, cause, sort = 'status'}) {
  const key = JSON.stringify([q, status, cause, sort]);
  if (latest.key !== key) {
    const tests = q.toLowerCase().split(/\s+/).filter(Boolean).map(testOf);
    if (status) tests.push(row => row.status === status);
    if (cause) tests.push(row => hasRun(row) && (cause === 'none' ? !row.causes.length : row.causes.includes(Number(cause))));
    const list = sorted(sort).filter(row => tests.every(test => test(row)));
    const marks = new Uint8Array(rows.length);
    list.forEach(row => marks[row.index] = 1);
    latest = {key, list, has: row => marks[row.index] === 1, isAll: tests.length === 0};
  }
  return latest;
}
