// The page of a reactor program: a diagram of each class. The address has the way down to it.
import {go, linkTo, onChange, state} from './address.js';
import {Diagram} from './diagram.js';
import {byId, element, fill, isShortcut, number, some} from './dom.js';

/** Laying out more takes too long. Boxes on a cycle are the first to be drawn. */
const MOST_BOXES = 300;

const program = JSON.parse(byId('data').textContent);
const classes = new Map(program.classes.map(outline => [outline.name, outline]));
const diagram = new Diagram(byId('graph'));
const hint = element('div.hint.faint');
byId('graph').append(hint);

const holdersOf = name => program.classes.filter(outline => outline.name !== name && outline.nodes.some(node => node.reactor === name));

/** A shortest way down to a class, from the first one if that leads to it. */
function trailTo(name) {
  const trails = new Map([[name, [name]]]);
  for (const [below, trail] of trails) {
    if (below === program.classes[0].name) return trail;
    holdersOf(below).forEach(holder => trails.has(holder.name) || trails.set(holder.name, [holder.name, ...trail]));
  }
  return [...trails.values()].at(-1);
}

const first = program.classes.find(outline => outline.cycle) ?? program.classes[0];
const toState = names => ({class: names.join('/')});
let trail = [];

function draw(outline) {
  const all = outline.nodes.map((node, index) => ({node, key: `${index}`}));
  const kept = all.length > MOST_BOXES ? d3.sort(all, ({node}) => !node.cycle).slice(0, MOST_BOXES) : all;
  const keys = new Set(kept.map(({key}) => key));
  const boxes = kept.map(({node, key}) => ({
    key, node, title: node.name, subtitle: node.detail, frame: node.mode && `mode ${node.mode}`,
    shape: ['input', 'output'].includes(node.kind) ? node.kind : undefined,
    action: classes.has(node.reactor) && node.reactor !== outline.name ? () => go(toState([...trail, node.reactor])) : undefined,
  }));
  diagram.draw({
    boxes,
    frames: [...new Set(boxes.map(box => box.frame).filter(Boolean))].map(key => ({key})),
    arrows: outline.edges.map(edge => ({edge, from: `${edge.from}`, to: `${edge.to}`, label: edge.label, isDashed: edge.delayed}))
      .filter(arrow => keys.has(arrow.from) && keys.has(arrow.to)),
  });
  diagram.paint(({node}) => ({classes: [node.kind, node.cycle && 'cycle']}), ({edge}) => [edge.cycle && 'cycle']);
  diagram.centre(boxes.find(box => box.node.cycle)?.key);
  hint.textContent = (all.length > kept.length ? `${number(all.length - kept.length)} more boxes are left out; --format dot has them all. ` : '')
    + 'Click a child to open its class. A dashed arrow leads to a later tag.';
  fill(byId('legend'), [...new Set(outline.nodes.map(node => node.kind))].map(kind => element('span.chip', element(`span.mark.${kind}`), kind)));
}

function list() {
  const wanted = byId('search').value.trim().toLowerCase();
  const found = program.classes.filter(outline => outline.name.toLowerCase().includes(wanted));
  fill(byId('details'), element('div.head', element('h2', wanted ? `${found.length} of ${classes.size} classes` : 'Classes')),
    some(found, 100, outline => element(`a.item.${outline.name === trail.at(-1) ? 'selected' : ''}`,
      {href: '#', onclick: event => { event.preventDefault(); go(toState(trailTo(outline.name))); }},
      element('span.name', outline.name), outline.cycle && element('span.tag.bad', 'cycle'))));
}

function update() {
  const named = (state.class ?? '').split('/');
  trail = named.every(name => classes.has(name)) ? named : first ? trailTo(first.name) : [];
  document.title = byId('title').textContent = `${program.title}: ${trail.at(-1) ?? 'no classes'}`;
  byId('up').disabled = trail.length < 2;
  fill(byId('trail'), trail.map((name, i) => [i > 0 && element('span.faint', ' › '),
    i < trail.length - 1 ? element('a', linkTo(toState(trail.slice(0, i + 1))), name) : element('b', name)]));
  list();
  draw(classes.get(trail.at(-1)) ?? {nodes: [], edges: []});
}

byId('up').onclick = () => go(toState(trail.slice(0, -1)));
byId('search').oninput = list;
byId('verdict').textContent = program.error ?? 'No cycle, and nothing else is wrong.';
byId('verdict').classList.toggle('bad', program.error !== null);

const KEYS = new Map(Object.entries({
  '/': () => byId('search').focus(), u: () => byId('up').click(),
  '+': () => diagram.zoomBy(1.5), '-': () => diagram.zoomBy(1 / 1.5), 0: () => diagram.fit(),
}));
addEventListener('keydown', event => {
  if (!isShortcut(event) || !KEYS.has(event.key)) return;
  event.preventDefault();
  KEYS.get(event.key)();
});
onChange(update);
