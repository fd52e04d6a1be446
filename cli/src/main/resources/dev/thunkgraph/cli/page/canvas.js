// Names reach the page only as text nodes and canvas labels, never as markup or selectors.
const byId = id => document.getElementById(id);
const FONT = 'system-ui, sans-serif', MAX_FIT_ZOOM = 1.4;

function element(tag, text, className = '') {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

function chip(text, colour) {
  const made = element('span', text, 'chip');
  made.style.background = colour;
  return made;
}

const cy = cytoscape({
  container: byId('graph'),
  layout: {name: 'preset'},
  autounselectify: true,
  style: [
    {selector: 'node', style: {
      shape: 'round-rectangle', width: 'data(width)', height: 'data(height)', label: 'data(label)',
      'background-color': 'data(colour)', 'border-width': 1, 'border-color': '#7b8794',
      'font-family': FONT, 'font-size': 13, color: '#1f2933', 'line-height': 1.25,
      'text-wrap': 'wrap', 'text-valign': 'center', 'min-zoomed-font-size': 3,
    }},
    {selector: 'edge', style: {
      width: 1.3, 'curve-style': 'bezier', 'line-color': '#9aa5b1', 'target-arrow-color': '#9aa5b1',
      'target-arrow-shape': 'triangle', label: 'data(label)', 'font-size': 11,
      'text-background-color': '#f7f9fb', 'text-background-opacity': 1,
    }},
    {selector: '.forward', style: {'source-endpoint': '50% 0', 'target-endpoint': '-50% 0'}},
    {selector: '.bent', style: {
      'curve-style': 'round-segments', 'edge-distances': 'node-position',
      'segment-weights': 'data(shares)', 'segment-distances': 'data(distances)',
    }},
    {selector: '.link', style: {'line-style': 'dashed'}},
    {selector: '.wire', style: {'curve-style': 'unbundled-bezier', 'line-color': '#1f6fd0', 'target-arrow-color': '#1f6fd0'}},
    {selector: '.focus, .current', style: {'border-width': 3, 'border-color': '#1f2933'}},
    {selector: 'node.chosen', style: {'border-width': 3, 'border-color': '#1a5fb4'}},
    {selector: 'edge.chosen', style: {width: 2.2, 'line-color': '#1a5fb4', 'target-arrow-color': '#1a5fb4'}},
    {selector: '.unmatched', style: {opacity: 0.2}},
    {selector: '.unborn', style: {visibility: 'hidden'}},
  ],
});

/** Cytoscape.js takes a bend as a share of the line between two centres, and a distance from it. */
function bends(from, to, points) {
  const dx = to.x - from.x, dy = to.y - from.y, length = Math.hypot(dx, dy);
  return {
    shares: points.map(({x, y}) => ((x - from.x) * dx + (y - from.y) * dy) / length ** 2),
    distances: points.map(({x, y}) => ((y - from.y) * dx - (x - from.x) * dy) / length),
  };
}

/**
 * Replaces the drawing, and returns the shapes of the nodes. A node is {label, colour, classes}. An
 * edge is {from, to, label, classes}, where from needs to. `gap` is the least room between columns.
 */
function draw(nodes, edges, gap) {
  const boxes = nodes.map(node => ({width: 28 + widthOf(node.label), height: 44}));
  const {centres, routes} = layOut(boxes, edges, gap);
  cy.elements().remove();
  return cy.add([
    ...nodes.map(({label, colour, classes}, index) => ({
      data: {id: `n${index}`, index, label, colour, ...boxes[index]},
      position: {x: centres[index].x, y: centres[index].y},
      classes: classes.filter(Boolean),
    })),
    ...edges.map(({from, to, label, classes}, index) => ({
      data: {source: `n${to}`, target: `n${from}`, label: label ?? '', ...bends(centres[to], centres[from], routes[index])},
      classes: [...classes, routes[index].length && 'bent', centres[to].x < centres[from].x && 'forward'].filter(Boolean),
    })),
  ]).nodes();
}

const ruler = Object.assign(document.createElement('canvas').getContext('2d'), {font: `13px ${FONT}`});
const widthOf = text => Math.max(...text.split('\n').map(line => ruler.measureText(line).width));

function fit(some) {
  cy.fit(some, 24);
  if (cy.zoom() > MAX_FIT_ZOOM) cy.zoom(MAX_FIT_ZOOM).center(some);
}
