// The replay. A reactor program steps through its tags, and any other run through the times at
// which something started or ended. The last position is the end, where nothing is replayed.
import {adjust, linkTo, state} from './address.js';
import {byId, count, element, fill, name, number, some, time} from './dom.js';
import {fullName, spans} from './model.js';

const FRAMES = 120, FRAME_MILLIS = 120, TAG_MILLIS = 500;

const endOf = span => span.start + Math.ceil(span.time);
const times = _.once(() => _.sortedUniq(Float64Array.from([0, ...spans.flatMap(span => [span.start, endOf(span)])]).sort()));
const isRunning = (span, at) => span.start <= at && at < endOf(span);

/** What a row was doing at a time; its status, if it had ended or there is no time. */
export function statusAt(row, at) {
  if (at === undefined) return row.status;
  if (row.spans.some(span => isRunning(span, at))) return 'running';
  return at >= row.ended ? row.status : at < row.appeared ? 'unborn' : 'waiting';
}

/** A program's first position is before its first tag. */
const lastPosition = program => program ? program.tags.length + 1 : times().length;

/** {position, last}; and unless that is the end, a {time}, or the index of a {tag}. */
export function momentOf(program) {
  const last = lastPosition(program), position = /^\d+$/.test(state.at) ? Math.min(last, Number(state.at)) : last;
  if (position === last) return {position, last};
  return program
    ? {position, last, tag: position - 1, time: program.stepsAt.get(position - 1)?.find(step => step.lane)?.start}
    : {position, last, time: times()[position]};
}

let shown, player = null;

function moveTo(position) {
  adjust({at: position >= shown.moment.last ? null : Math.max(0, position)});
}

export function pause() {
  clearInterval(player);
  player = null;
  byId('play').textContent = 'Replay';
}

export function step(distance) {
  pause();
  const {position, last} = shown.moment;
  moveTo(position === last && distance > 0 ? 0 : position + distance);
}

export function play() {
  if (player) return pause();
  if (shown.moment.position === shown.moment.last) moveTo(0);
  const stride = shown.program ? 1 : Math.ceil(shown.moment.last / FRAMES);
  byId('play').textContent = 'Pause';
  player = setInterval(() => {
    moveTo(shown.moment.position + stride);
    if (shown.moment.position === shown.moment.last) pause();
  }, shown.moment.last < FRAMES / 4 ? TAG_MILLIS : FRAME_MILLIS * (shown.program ? 2 : 1));
}

export function nextMutation() {
  pause();
  const all = (shown.program?.edits ?? []).map(edit => edit.at).filter(at => at >= 0);
  const next = all.find(at => at > shown.moment.tag) ?? all[0];
  if (next !== undefined) moveTo(next + 1);
}

byId('play').onclick = play;
byId('earlier').onclick = () => step(-1);
byId('later').onclick = () => step(1);
byId('mutation').onclick = nextMutation;
byId('slider').oninput = event => { pause(); moveTo(Number(event.target.value)); };

const line = (row, text) => element('div.happening', element('a', linkTo({id: row.id}), name(fullName(row))), element('span.said', {title: text}, text));

function showTag({program, moment: {tag}}) {
  byId('moment').textContent = tag === undefined ? `the end, after ${count(program.tags.length, 'tag')}`
    : tag < 0 ? (program.isCut ? 'before the steps that this page holds' : 'before the start')
    : `${program.tags[tag]}, tag ${number(tag + 1)} of ${number(program.tags.length)}`;
  const steps = program.stepsAt.get(tag) ?? (tag >= 0 && program.editsAt.get(tag) || [])
    .map(edit => ({row: edit.owner, text: `${edit.adds ? 'adds' : 'removes'} ${edit.text}`}));
  return tag === undefined
    ? element('span.faint', 'Step through the tags to see each reaction here, and each mutation in the graph.')
    : some(steps, 30, each => line(each.row, each.text));
}

function showTime({moment: {time: at}}) {
  byId('moment').textContent = at === undefined ? 'the end' : `at ${time(at)}`;
  if (at === undefined) return null;
  const ended = spans.filter(span => endOf(span) === at), running = spans.filter(span => isRunning(span, at));
  return some([...running.map(span => [span.row, 'is running']), ...ended.map(span => [span.row, span.row.status === 'failed' ? 'has failed' : 'has run'])],
    30, each => line(...each));
}

export function show(page) {
  shown = page;
  Object.assign(byId('slider'), {max: page.moment.last, value: page.moment.position});
  byId('mutation').hidden = !page.program?.edits.some(edit => edit.at >= 0);
  const happenings = page.program ? showTag(page) : showTime(page);
  byId('happenings').hidden = !happenings;
  fill(byId('happenings'), happenings);
  byId('slider').ariaValueText = byId('moment').textContent;
}
