// The table of all computations. Only the rows in sight are in the document.
import {adjust, go, state} from './address.js';
import {bar, byId, element, fill, name, number, time} from './dom.js';
import {fullName, longest, omitted} from './model.js';
import {mark} from './parts.js';
import {reasonOf} from './search.js';

const HEIGHT = 30;
const COLUMNS = {status: 'Status', name: 'Name', operator: 'Operator', cause: 'Why it ran', start: 'Start', time: 'Time', id: 'Id'};

const head = element('div.row.head', {role: 'row'});
const body = element('div.body', {role: 'rowgroup'});
const scroller = element('div.scroller', {role: 'table', onscroll: () => drawRows()}, head, body);
fill(byId('table'), scroller);
new ResizeObserver(() => drawRows()).observe(scroller);

let shown = {}, drawn = [];

function drawHead() {
  const order = state.sort ?? 'status', focused = [...head.children].indexOf(document.activeElement);
  fill(head, Object.entries(COLUMNS).map(([key, title]) => element(`button.${key}`, title, {
    role: 'columnheader',
    ariaSort: order === key ? 'ascending' : order === `-${key}` ? 'descending' : 'none',
    onclick: () => adjust({sort: order === key ? `-${key}` : key}),
  })));
  head.children[focused]?.focus();
}

function line(row, position) {
  const cell = (key, ...content) => element(`span.cell.${key}`, {role: 'cell'}, content);
  const made = element(`div.row.${row === shown.selected ? 'selected' : ''}`, {role: 'row', onclick: () => go({id: row.id})},
    cell('status', mark(row.status), row.status),
    cell('named', name(fullName(row)), row.gist !== row.name && element('span.gist', row.gist)),
    cell('operator', row.operator),
    cell('cause', {title: reasonOf(row)}, reasonOf(row)),
    cell('start', row.start < Infinity && time(row.start)),
    cell('time', row.time > 0 && [element('span.took', time(row.time)), bar(row.time / longest, row.isCritical ? 'critical' : row.status)]),
    cell('id', row.id));
  made.style.top = `${position * HEIGHT}px`;
  return made;
}

function drawRows() {
  if (!shown.matches) return;
  const {list} = shown.matches, first = Math.max(0, Math.floor(scroller.scrollTop / HEIGHT) - 5);
  const last = first + Math.ceil(scroller.clientHeight / HEIGHT) + 10;
  if (_.isEqual(drawn, [first, last, shown.matches.key, shown.selected?.id])) return;
  drawn = [first, last, shown.matches.key, shown.selected?.id];
  fill(body, list.slice(first, last).map((row, i) => line(row, first + i)),
    !list.length && element('p.empty.faint', 'Nothing matches.', omitted > 0 && ` This page leaves out ${number(omitted)} computations.`));
}

export function show({matches, selected}, isNew) {
  const before = shown;
  shown = {matches, selected};
  body.style.height = `${matches.list.length * HEIGHT}px`;
  if (matches !== before.matches) {
    drawHead();
    scroller.scrollTop = 0;
  }
  const position = isNew || selected !== before.selected ? matches.list.indexOf(selected) : -1;
  if (position >= 0) {
    scroller.scrollTop = Math.min(position * HEIGHT, Math.max(scroller.scrollTop, (position + 2) * HEIGHT - scroller.clientHeight + 4));
  }
  drawRows();
}
