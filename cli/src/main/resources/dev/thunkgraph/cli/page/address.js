// What the page shows is kept after the # of its address, so that links, reloading and Back work.

/** Browsers refuse a page that rewrites its address too often. */
const WRITE_GAP = 120;

const read = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export let state = read();
let listener = () => {}, timer = null, isStale = false;

export function onChange(action) {
  listener = action;
  addEventListener('hashchange', follow);
  addEventListener('popstate', follow);
  listener();
}

function follow() {
  isStale = false;
  if (addressOf(read()) === addressOf(state)) return;
  state = read();
  listener();
}

const changed = changes =>
  Object.fromEntries(Object.entries({...state, ...changes}).filter(([, value]) => (value ?? '') !== '').map(([key, value]) => [key, `${value}`]));

const addressOf = some => '#' + `${new URLSearchParams(some)}`.replaceAll('%3A', ':');

function write() {
  if (isStale) history.replaceState(null, '', addressOf(state));
  timer = isStale ? setTimeout(write, WRITE_GAP) : null;
  isStale = false;
}

/** Changes the state as a step that Back undoes. Null takes a field away. */
export function go(changes) {
  const next = changed(changes);
  if (addressOf(next) === addressOf(state)) return;
  write();
  state = next;
  history.pushState(null, '', addressOf(state));
  listener();
}

/** Changes the state with no step of its own, as typing and dragging do. */
export function adjust(changes) {
  state = changed(changes);
  isStale = true;
  if (!timer) write();
  listener();
}

/** The properties of a link to a changed state. */
export const linkTo = changes => ({
  href: addressOf(changed(changes)),
  onclick: event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  },
});
