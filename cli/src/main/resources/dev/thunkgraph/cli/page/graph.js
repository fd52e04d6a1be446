const run = JSON.parse(byId('data').textContent);
const NAME_WIDTH = 36, NEIGHBOURS_LISTED = 50;

// The graph.

function label(node, state) {
  const letters = [...node.name];
  const name = letters.length > NAME_WIDTH ? letters.slice(0, NAME_WIDTH).join('') + '…' : node.name;
  return name + (node.size > 1 ? ` × ${node.size}` : '') + '\n' + state;
}

const shapes = draw(
  run.nodes.map(node => ({label: label(node, node.state), colour: '#fff', classes: [node.focused && 'focus']})),
  run.edges.map(({from, to, count, link}) => ({from, to, label: run.folded ? `${count}` : undefined, classes: [link && 'link']})));

// Wires take no part in the layout, since they may form cycles.
cy.add(run.wires.map(({from, to, text, count}) => ({
  data: {source: `n${from}`, target: `n${to}`, label: count > 1 ? `${text}, and ${count - 1} like it` : text},
  classes: ['wire'],
})));

// Details.

let chosen = null;

function showDetails() {
  const panel = byId('details'), node = run.nodes[chosen];
  if (!node) {
    panel.replaceChildren(
      element('h2', `${run.computations} computations`),
      element('p', 'Click one for its hashes, result and history. Drag to pan, and scroll to zoom.'));
    if (run.folded) panel.append(element('h3', 'Folded'), element('p', 'Each box stands for all of one operator. Use --focus, --depth or --max-nodes to see them one by one.'));
    if (run.abridged) panel.append(element('h3', 'Abridged'), element('p', 'Much lay beneath the cached computations, and is left out. Use --focus or --depth to see a part of it.'));
    if (run.partial) panel.append(element('h3', 'Partial'), element('p', 'The record of some of the graph is gone, or was too large.'));
    return;
  }
  panel.replaceChildren(element('h2', node.name), chip(node.state, run.colours[node.status]));
  const section = (title, items) => items.length && panel.append(element('h3', title), ...items);
  const field = (title, text) => section(title, text == null ? [] : [element('p', text, 'code')]);
  const neighbours = (own, other) => run.edges
    .filter(edge => edge[own] === chosen).slice(0, NEIGHBOURS_LISTED)
    .map(edge => Object.assign(element('button', run.nodes[edge[other]].name), {
      onclick: () => { choose(edge[other]); cy.center(shapes[edge[other]]); },
    }));
  field('Computation', node.id && `${node.id}, operator ${node.operator}`);
  field('Hash', node.hash);
  field('Result', node.result);
  field('Error', node.error);
  section('Needs', neighbours('from', 'to'));
  section('Needed by', neighbours('to', 'from'));
  section('History', node.replay.filter(moment => moment.verb).map(moment => {
    const row = element('p', moment.rest, moment.at > slider.value ? 'code rewrite later' : 'code rewrite');
    row.prepend(element('b', moment.verb));
    return row;
  }));
}

function choose(index) {
  chosen = index;
  cy.elements().removeClass('chosen');
  if (index !== null) shapes[index].addClass('chosen').connectedEdges().addClass('chosen');
  showDetails();
}

cy.on('tap', event => choose(event.target !== cy && event.target.isNode() ? event.target.data('index') : null));

// Search.

let matches = [], shownMatch = -1;

byId('search').oninput = event => {
  const wanted = event.target.value.trim().toLowerCase();
  const fits = node => [node.name, node.operator, node.status].some(text => text?.toLowerCase().includes(wanted))
    || node.id === wanted || (wanted.length >= 4 && node.hash?.startsWith(wanted));
  const found = shapes.filter(shape => fits(run.nodes[shape.data('index')]));
  cy.batch(() => {
    cy.elements().toggleClass('unmatched', wanted !== '');
    found.removeClass('unmatched');
  });
  matches = wanted ? found.toArray() : [];
  shownMatch = -1;
  byId('found').textContent = wanted && `${found.length} found`;
};

byId('search').onkeydown = event => {
  if (event.key === 'Enter' && matches.length) {
    const match = matches[++shownMatch % matches.length];
    choose(match.data('index'));
    cy.zoom(Math.max(1, cy.zoom())).center(match);
  }
};

// Replay.

const slider = Object.assign(byId('slider'), {max: run.moments, value: run.moments});

// What lay beneath cached work has no moments. It appears when what needs it has ended.
const appears = run.nodes.map(node => node.replay[0]?.at ?? run.moments);
const needsOf = run.nodes.map(() => []);
run.edges.forEach(edge => needsOf[edge.from].push(edge.to));
for (const pending = [...run.nodes.keys()].reverse(); pending.length;) {
  const index = pending.pop(), end = run.nodes[index].replay.find(moment => moment.ended)?.at ?? appears[index];
  for (const need of needsOf[index].filter(each => !run.nodes[each].replay.length && end < appears[each])) {
    appears[need] = end;
    pending.push(need);
  }
}

function replay() {
  const now = Number(slider.value);
  let caption = '';
  cy.batch(() => run.nodes.forEach((node, index) => {
    const latest = node.replay.findLast(moment => moment.at <= now);
    const isFinal = now === run.moments || !latest || latest.ended === node.size;
    const state = isFinal ? node.state : node.size > 1 ? `${latest.ended} ended` : 'waiting';
    const look = {label: label(node, state), colour: run.colours[isFinal ? node.status : 'unfinished']};
    const isCurrent = latest?.at === now && now < run.moments, shape = shapes[index];
    if (shape.data('label') !== look.label || shape.data('colour') !== look.colour) shape.data(look);
    shape.toggleClass('unborn', now < appears[index]).toggleClass('current', isCurrent);
    if (latest?.at === now && latest.verb) caption = `${node.name}: ${latest.verb} ${latest.rest}`;
  }));
  byId('moment').textContent = `${now} / ${run.moments}  ${caption}`;
  showDetails();
}

let player = null;

function stop() {
  clearInterval(player);
  player = null;
  byId('play').textContent = 'Replay';
}

byId('play').onclick = () => {
  if (player) return stop();
  if (Number(slider.value) === run.moments) slider.value = 0;
  byId('play').textContent = 'Pause';
  player = setInterval(() => {
    slider.stepUp(Math.ceil(run.moments / 150));
    replay();
    if (Number(slider.value) === run.moments) stop();
  }, 120);
};
slider.oninput = () => { stop(); replay(); };
byId('fit').onclick = () => fit(shapes);

// The heading.

document.title = byId('title').textContent = `Run ${run.run.run}: ${run.run.title}`;
for (const status of Object.keys(run.colours)) {
  const count = run.nodes.reduce((sum, node) => sum + (node.auxiliary ? 0 : node.counts[status] ?? 0), 0);
  // Glue such as the graph file itself is drawn, but counts here as little as in the log.
  if (count) byId('legend').append(chip(`${count} ${status}`, run.colours[status]));
}
replay();
cy.resize();
fit(shapes);
const focused = run.nodes.findIndex(node => node.focused);
if (focused >= 0) choose(focused);
