// Putting the server's fragments in place, and leaving all else as it is.

const CONTROLS = "button, input";

function made(html, key) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const node = template.content.firstElementChild;
  node.dataset.key = key;
  return node;
}

// The new one takes over the focus, and whatever was half typed.
function replace(old, node) {
  const controls = (parent) => [parent, ...parent.querySelectorAll(CONTROLS)];
  const focused = controls(old).indexOf(document.activeElement);
  old.querySelectorAll("input").forEach((input, n) => (node.querySelectorAll("input")[n].value = input.value));
  old.replaceWith(node);
  controls(node)[focused]?.focus({ preventScroll: true });
}

// What the reader has at the top of a zone that is scrolled.
function anchorOf(zone) {
  const top = zone.scrollTop && zone.getBoundingClientRect().top;
  const node = zone.scrollTop && [...zone.children].find((child) => child.getBoundingClientRect().top >= top);
  return node && { key: node.dataset.key, top: node.getBoundingClientRect().top };
}

// All is measured before anything changes, since each measurement after a change lays the page out again.
export function update(changes) {
  const zones = Object.entries(changes).map(([name, change]) => [document.querySelector(`[data-zone=${name}]`), change]);
  const anchors = zones.map(([zone]) => anchorOf(zone));
  const nodes = zones.map(([zone, change]) => fill(zone, change));
  zones.forEach(([zone], n) => {
    const kept = anchors[n] && nodes[n].get(anchors[n].key);
    if (kept?.isConnected) zone.scrollTop += kept.getBoundingClientRect().top - anchors[n].top;
  });
}

function fill(zone, { keys, html }) {
  const have = new Map([...zone.children].map((node) => [node.dataset.key, node])), wanted = new Set(keys);
  for (const [key, node] of have) if (!wanted.has(key)) node.remove();
  keys.forEach((key, place) => {
    if (Object.hasOwn(html, key)) {
      const node = made(html[key], key);
      if (have.has(key)) replace(have.get(key), node);
      have.set(key, node);
    }
    if (zone.children[place] !== have.get(key)) zone.insertBefore(have.get(key), zone.children[place] ?? null);
  });
  return have;
}
