// The page is described afresh at each change, and only what differs is touched. So scroll, focus and drags survive.
// Text only ever becomes text nodes and attribute values, and is never read as markup.

const SVG_TAGS = new Set(["svg", "path"]);

// h("a.dot.falls", { href }, "text", [more]). A child that is null, false or "" is left out.
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const given = rest[0]?.constructor === Object && !rest[0].tag ? rest.shift() : {};
  const { key, ...attributes } = given;
  const names = [...classes, given.class].filter(Boolean).join(" ");
  if (names) attributes.class = names;
  const children = rest.flat(Infinity).filter((child) => child || child === 0);
  return { tag, key: key ?? selector, attributes, children };
}

function patch(parent, children) {
  const seen = new Map();
  const keys = children.map((child) => {
    const key = child.key ?? "#text", count = seen.get(key) ?? 0;
    seen.set(key, count + 1);
    return `${key} ${count}`;
  });
  const wanted = new Set(keys), kept = new Map();
  for (const node of [...parent.childNodes]) wanted.has(node.key) ? kept.set(node.key, node) : node.remove();
  let next = parent.firstChild;
  children.forEach((child, index) => {
    const node = kept.get(keys[index]) ?? Object.assign(create(child), { key: keys[index] });
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    update(node, child);
  });
}

function create({ tag }) {
  if (!tag) return document.createTextNode("");
  return SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

function update(node, child) {
  const before = node.shows?.attributes ?? {};
  if (node.shows === child) return;
  node.shows = child;
  if (!child.tag) return void (node.data = child);
  const { value, ...attributes } = child.attributes;
  for (const name of Object.keys({ ...before, ...attributes })) {
    const now = attributes[name];
    if (name === "value" || now === before[name]) continue;
    if (name.startsWith("on")) node[name] = now;
    else if (now === undefined || now === null || now === false) node.removeAttribute(name);
    else node.setAttribute(name, now);
  }
  patch(node, child.children);
  // A slider's range and a list's options must be there before its value is.
  if (value !== undefined && node.value !== String(value)) node.value = value;
}
