// Where the data comes from: the blocks in a report's own file, or the live page's server.
// Each source has overview(), part(listed), explanation(listed, number) and search(overview, text, who, most).

class FileSource {
  opened = new Map();

  has(listed) {
    return Boolean(document.getElementById(`part-${listed.first}`));
  }

  async inflate(id) {
    const text = document.getElementById(id)?.textContent;
    if (!text) return null;
    const binary = atob(text), bytes = new Uint8Array(binary.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }

  block(id) {
    if (!this.opened.has(id)) this.opened.set(id, this.inflate(id));
    return this.opened.get(id);
  }

  overview() {
    return this.block("overview");
  }

  part(listed) {
    return this.block(`part-${listed.first}`);
  }

  async explanation(listed, number) {
    return (await this.block(`events-${listed.first}`))?.[number] ?? null;
  }

  // It compares what campaign/read/words.py does.
  async search(overview, text, who, most, stillWanted) {
    const plain = (said) =>
      said.normalize("NFKD").toUpperCase().replace(/[\u0300-\u036f]/g, "").replace(/[^ -~]/g, (sign) => overview.plain[sign] ?? sign);
    const found = [], phrase = plain(text), wholeNumber = /#\d+$/.test(phrase) ? "(?!\\d)" : "";
    const wanted = new RegExp(phrase.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") + wholeNumber);
    for (const listed of [...overview.parts].reverse()) {
      if (found.length >= most || !stillWanted()) break;
      const part = await this.inflate(`part-${listed.first}`);
      for (const { key, row } of part?.played.reverse() ?? []) {
        const headline = [`#${key}`, row.what, ...(row.flags ?? []).map((flag) => `[${flag}]`)].join(" ");
        const said = [headline, ...(row.details ?? []).map(([detail]) => detail), row.author].join("\n");
        if (isNumber(key) && (!who || row.whose === who) && wanted.test(plain(said))) found.push({ key, row });
      }
    }
    return found.slice(0, most);
  }
}

class Refused extends Error {}

// How long the server may take to begin an answer, and to finish it, before it is asked again.
const BEGIN_MS = 4000, FINISH_MS = 20000;

class ServerSource {
  held = new Map();

  constructor() {
    const query = new URLSearchParams(location.search), hash = new URLSearchParams(location.hash.slice(1));
    this.token = query.get("token") ?? hash.get("token");
    try {
      if (this.token) sessionStorage.setItem("tracker-token", this.token);
      else this.token = sessionStorage.getItem("tracker-token");
    } catch {
      // With storage switched off, the token lasts until a reload.
    }
    const address = new URL(location);
    address.searchParams.delete("token");
    address.hash = location.hash.slice(1).split("&").filter((one) => !one.startsWith("token=")).join("&");
    history.replaceState(null, "", address);
  }

  has() {
    return true;
  }

  async ask(path, query, begin = BEGIN_MS) {
    const stop = new AbortController(), headers = this.token ? { Authorization: `Bearer ${this.token}` } : {};
    let timer = setTimeout(() => stop.abort(), begin);
    try {
      const response = await fetch(`${path}?${new URLSearchParams(query)}`, { headers, signal: stop.signal });
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(), FINISH_MS);
      if (response.status === 404) return null;
      if ([401, 403].includes(response.status)) throw new Refused("This link does not work. Ask the GM for a new one.");
      if (response.status === 400) throw new Refused((await response.json()).error);
      if (!response.ok) throw new Error(response.statusText);
      return await response.json();
    } finally {
      clearTimeout(timer);
    }
  }

  // The server is told which version is held, and sends only what differs from it.
  async latest(path) {
    const held = this.held.get(path), answer = await this.ask(path, held ? { have: held.version } : {});
    if (!answer) return null;
    const value = answer.change ? changed(held?.value, answer.change) : held.value;
    this.held.set(path, { version: answer.version, value });
    return value;
  }

  overview() {
    return this.latest("overview");
  }

  part(listed) {
    return this.latest(`part/${listed.first}`);
  }

  explanation(listed, number) {
    return this.latest(`event/${number}`);
  }

  async search(overview, text, who, most) {
    return (await this.ask("search", { text, who: who ? overview.names[who] : "", most }, FINISH_MS)) ?? [];
  }
}

// Applies what changes.py describes, to a copy.
function changed(old, change) {
  if (Array.isArray(change)) return change[0];
  const copy = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, inner] of Object.entries(change.within ?? {})) copy[key] = changed(old[key], inner);
  for (const key of change.gone ?? []) delete copy[key];
  if (change.splice) copy.splice(change.splice[0], change.splice[1], ...change.splice[2]);
  return copy;
}
