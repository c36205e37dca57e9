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

export function update(zone, { keys, html }) {
  const have = new Map([...zone.children].map((node) => [node.dataset.key, node]));
  const top = zone.getBoundingClientRect().top;
  const anchor = zone.scrollTop ? [...zone.children].find((node) => node.getBoundingClientRect().top >= top) : null;
  const before = anchor?.getBoundingClientRect().top, wanted = new Set(keys);
  for (const [key, node] of have) if (!wanted.has(key)) node.remove();
  keys.forEach((key, place) => {
    if (Object.hasOwn(html, key)) {
      const node = made(html[key], key);
      if (have.has(key)) replace(have.get(key), node);
      have.set(key, node);
    }
    if (zone.children[place] !== have.get(key)) zone.insertBefore(have.get(key), zone.children[place] ?? null);
  });
  const kept = anchor && have.get(anchor.dataset.key);
  if (kept?.isConnected) zone.scrollTop += kept.getBoundingClientRect().top - before;
}
