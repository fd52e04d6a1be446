// Names and logs reach a page only as text nodes, never as markup or selectors.

export const byId = id => document.getElementById(id);

/** An element such as 'div.row.wide'. A plain object among its children sets its properties. */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split('.');
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  for (const child of children.flat(Infinity)) {
    if (child?.constructor === Object) Object.assign(made, child);
    else if (child) made.append(child);
  }
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

const END_KEPT = 18;

/** A name that loses its middle where there is no room, since long names mostly differ at their ends. */
export function name(text) {
  const letters = [...text], cut = letters.length > 2 * END_KEPT ? letters.length - END_KEPT : letters.length;
  return element('span.name', {title: text},
    element('span.start', letters.slice(0, cut).join('')), element('span.end', letters.slice(cut).join('')));
}

export function shorten(text, width) {
  const letters = [...text], start = Math.floor(width * 0.4);
  return letters.length <= width ? text : [...letters.slice(0, start), '…', ...letters.slice(start + 1 - width)].join('');
}

/** The first items of a list, and a button that says how many more there are and shows them. */
export function some(items, first, toElement) {
  const list = element('div.list');
  const showUpTo = (from, to) => {
    list.append(...items.slice(from, to).map(toElement));
    if (to >= items.length) return;
    const next = Math.min(items.length, to + 200);
    const more = element('button.more',
      next < items.length ? `Show ${next - to} of ${number(items.length - to)} more` : `Show ${next - to} more`,
      {onclick: () => { more.remove(); showUpTo(to, next); list.children[to].focus(); }});
    list.append(more);
  };
  showUpTo(0, first);
  return list;
}

const digits = new Intl.NumberFormat('en');
export const number = value => digits.format(value);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export function time(micros) {
  const decimal = value => value >= 99.95 ? Math.round(value) : value.toFixed(1);
  if (micros === 0) return '0';
  if (micros < 1) return `${Math.round(micros * 1e3)} ns`;
  if (micros < 1e3) return `${decimal(micros)} µs`;
  if (micros < 1e6) return `${decimal(micros / 1e3)} ms`;
  if (micros < 120e6) return `${decimal(micros / 1e6)} s`;
  return `${Math.floor(micros / 60e6)} min ${Math.floor(micros / 1e6) % 60} s`;
}

export function bar(share, kind = '') {
  const inner = element(`span.${kind}`);
  inner.style.width = `${100 * Math.min(1, share || 0)}%`;
  return element('span.bar', inner);
}

/** Whether a key is the page's to act on, and not part of some typing or of the browser's own. */
export const isShortcut = event =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.target.type === 'search' || event.target.closest?.('dialog'));
