// The page of a run: its heading, search and keys, and which of the views is in sight.
import {adjust, go, onChange, state} from './address.js';
import * as details from './details.js';
import {byId, element, fill, isShortcut, number, time} from './dom.js';
import * as graph from './graph.js';
import {byUrgency, causeInBrief, causes, counts, data, elapsed, focus, omitted, programOf, programs, rowOfId, rows, STATUSES} from './model.js';
import * as overview from './overview.js';
import {mark} from './parts.js';
import * as replay from './replay.js';
import {matchesOf} from './search.js';
import * as table from './table.js';
import * as timeline from './timeline.js';

const VIEWS = new Map(Object.entries({overview, table, timeline, graph}));
const search = byId('search');
let page = {};

/** The overview lists no matches, so a search or a filter leaves it for the table. */
const listingView = () => page.view === 'overview' ? 'table' : page.view;

document.title = byId('title').textContent = `Run ${data.run.run}: ${data.run.title}`;
byId('subtitle').textContent = `${new Date(data.run.started).toLocaleString('sv')} · ${time(elapsed)}${data.run.state === 'closed' ? '' : ` · ${data.run.state}`}`;

const chips = STATUSES.filter(status => counts.has(status)).map(status => element('button.chip',
  {value: status, onclick: () => go({status: state.status === status ? null : status, view: listingView()})},
  mark(status), `${number(counts.get(status))} ${status}${status === 'group' && counts.get(status) > 1 ? 's' : ''}`));
fill(byId('counts'), chips);

const tabs = [...VIEWS.keys()].map(view => element('button', _.capitalize(view), {value: view, role: 'tab', onclick: () => go({view})}));
fill(byId('tabs'), tabs);

function update() {
  const before = page, view = VIEWS.has(state.view) ? state.view : 'overview';
  const selected = rowOfId.get(state.id), matches = matchesOf(state);
  const program = selected ? programOf(selected) : programs[0];
  const hasReplay = view === 'graph' || view === 'timeline';
  page = {view, selected, matches, program, moment: hasReplay ? replay.momentOf(program) : {}, hasResized: !selected !== !before.selected};

  tabs.forEach(tab => tab.ariaSelected = `${tab.value === view}`);
  chips.forEach(chip => chip.ariaPressed = `${chip.value === state.status}`);
  VIEWS.forEach((unused, each) => byId(each).hidden = each !== view);
  if (search.value !== (state.q ?? '')) search.value = state.q ?? '';
  byId('found').textContent = matches.isAll && !omitted ? ''
    : `${matches.isAll ? '' : `${number(matches.list.length)} of `}${number(rows.length)}${omitted ? ` in this page; ${number(omitted)} left out` : ''}`;
  fill(byId('filter'), state.cause && element('button.chip', {ariaPressed: 'true', onclick: () => go({cause: null})},
    `${causes[Number(state.cause)] ? causeInBrief(causes[Number(state.cause)]) : 'no cause'} ×`));

  details.show(page);
  byId('replay').hidden = !hasReplay;
  if (hasReplay) replay.show(page); else replay.pause();
  VIEWS.get(view).show(page, view !== before.view);
}

/** Selects the match that is some rows from the selection. */
function move(distance, wraps) {
  const {list} = page.matches, next = list.indexOf(page.selected) + distance;
  const row = list[wraps ? next % list.length : Math.max(0, Math.min(list.length - 1, next))];
  if (row) (page.selected ? adjust : go)({id: row.id, view: listingView()});
}

function follow(side) {
  const row = page.selected && [...page.selected[side]].sort(byUrgency)[0];
  if (row) go({id: row.id});
}

search.oninput = () => (page.view === 'overview' ? go : adjust)({q: search.value, view: listingView()});
search.onkeydown = event => {
  if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
  event.preventDefault();
  if (event.key === 'Escape') adjust({q: null}); else move(1, true);
  if (event.key !== 'Enter') search.blur();
};
byId('help').onclick = () => byId('keys').showModal();

const inReplay = action => () => {
  if (byId('replay').hidden) go({view: 'graph'});
  action();
};

const KEYS = new Map(Object.entries({
  '/': () => { search.focus(); search.select(); },
  '?': byId('help').onclick,
  ...Object.fromEntries([...VIEWS.keys()].map((view, i) => [i + 1, () => go({view})])),
  j: () => move(1), ArrowDown: () => move(1),
  k: () => move(-1), ArrowUp: () => move(-1),
  ArrowLeft: () => follow('needs'), ArrowRight: () => follow('dependants'),
  ',': inReplay(() => replay.step(-1)), '.': inReplay(() => replay.step(1)), p: inReplay(replay.play), m: inReplay(replay.nextMutation),
  '+': () => VIEWS.get(page.view).zoomBy?.(1.5), '-': () => VIEWS.get(page.view).zoomBy?.(1 / 1.5), 0: () => VIEWS.get(page.view).fit?.(),
  Escape: () => go(page.selected ? {id: null} : {q: null, status: null, cause: null}),
}));

addEventListener('keydown', event => {
  // The arrows still move the slider, and scroll the overview and the details.
  const scrolls = /^Arrow(Up|Down)/.test(event.key) && (page.view === 'overview' || event.target.closest?.('#details'));
  if (!isShortcut(event) || !KEYS.has(event.key) || scrolls || (event.key.startsWith('Arrow') && event.target.type === 'range')) return;
  event.preventDefault();
  KEYS.get(event.key)();
});

if (focus && !location.hash) adjust({view: 'graph', id: focus.id});
onChange(update);
