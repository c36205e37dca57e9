// The page's state, and all that changes it. No rule, pool or sentence about the campaign is worked out here.

const LIVE = "live" in document.body.dataset;
const source = LIVE ? new ServerSource() : new FileSource();
// How often the live page asks for news, and how long a silence it bears before it warns.
const POLL_MS = 500, SILENCE_MS = 3500, FOUND = 200;

const state = {
  overview: null, warning: "", view: "front", who: 0,
  // The part in hand is the one that has the event `anchor`, so it outlasts an undo of its session's start.
  anchor: 0, listed: null, part: null, visit: 0, mode: "played",
  // The keys and origins of the steps up to the chosen one, the latest first. With none, the replay is at its default.
  selected: null,
  // The explanation that is open: its event, the id of the list that it came from, and that list's events.
  open: null,
  text: "", found: null, most: FOUND, searchError: "",
  pool: "", pointed: 0, allListed: false, zoomed: new Set(), stops: {}, widths: {}, pressed: null,
};
const scrolls = new Map();

const isNumber = (key) => /^\d+$/.test(key);
const eventLink = (key) => `#e${key}`;
const partLink = ({ number, piece, first }) => (number && piece < 2 ? `#s${number}` : `#p${first}`);
const partWith = (number) => state.overview.parts.find(({ first, last }) => first <= number && number <= last);
const isGrowing = () => LIVE && state.listed.first === state.overview.parts.at(-1).first;
const viewLink = () => ({ front: "#", part: state.listed ? partLink(state.listed) : "#", search: `#q=${encodeURIComponent(state.text)}` })[state.view];

function redraw(change, then) {
  change?.();
  const root = document.getElementById("page");
  patch(root, wholePage());
  // A chart's labels are spaced for its width, which is known only once it is on the page.
  const resized = [...root.querySelectorAll("[data-measured]")].filter((one) => state.widths[one.id] !== one.clientWidth);
  for (const one of resized) state.widths[one.id] = one.clientWidth;
  if (resized.length) patch(root, wholePage());
  if (state.overview) document.title = [state.view === "part" && state.listed?.title, state.overview.name].filter(Boolean).join(" · ");
  if (then) then();
}

// The replay.

const unpackedParts = new WeakMap();

// Each step gives only what differs from the one before it, or from the same event as played.
function unpacked(part) {
  if (!unpackedParts.has(part)) {
    const rows = new Map(part.played.map(({ key, row }) => [key, row]));
    const filled = (steps, last = {}) => steps.map(({ key, row = rows.get(key), when = last.when, party, quiet }) =>
      (last = { key, row, when, quiet, origin: String(row.origin ?? key), party: { ...last.party, ...party } }));
    unpackedParts.set(part, { played: filled(part.played), corrected: filled(part.corrected) });
  }
  return unpackedParts.get(part);
}

const concernsReader = ({ row }) => !state.who || !row.who || row.who.includes(state.who);
const stepsOf = (mode) =>
  unpacked(state.part)[mode].filter((step) => concernsReader(step) && (!step.quiet || step.key === state.selected?.[0].key));

// The chosen event, another version of it, or else the nearest before it.
function placeIn(steps) {
  if (!state.selected) return isGrowing() ? steps.length - 1 : 0;
  const keys = new Map(steps.map(({ key }, index) => [key, index]));
  const origins = new Map(steps.map(({ origin }, index) => [origin, index]).reverse());
  for (const { key, origin } of state.selected) {
    const index = keys.get(key) ?? origins.get(origin);
    if (index !== undefined) return index;
  }
  return 0;
}

function select(step, follow = true) {
  const steps = unpacked(state.part)[state.mode];
  state.selected = step && steps.slice(0, steps.indexOf(step) + 1).reverse();
  if (step && isNumber(step.key) && partWith(+step.key)?.first === state.listed.first) state.anchor = +step.key;
  redraw(null, follow && showSelected);
}

function showSelected() {
  const track = document.getElementById("track"), row = track?.querySelector("[aria-current]");
  if (row) track.scrollTop = row.offsetTop - (track.clientHeight - row.offsetHeight) / 2;
}

const switchTo = (mode) => redraw(() => (state.mode = mode), showSelected);

// Explanations.

async function explain(key, from) {
  const list = document.getElementById(from ?? state.open?.from), link = isNumber(key) ? eventLink(key) : viewLink();
  // Back closes it, as a phone's owner expects.
  if (state.open) history.replaceState(history.state, "", link);
  else history.pushState("over", "", link);
  const opener = state.open?.opener ?? document.activeElement;
  state.open = { key, from: list?.id, opener, among: [] };
  if (list && from) state.stops[from] = key;
  const step = list?.id === "track" && unpacked(state.part)[state.mode].find((one) => one.key === key);
  if (step) select(step, Boolean(document.activeElement.closest("#explanation")));
  await loadExplanation().catch(missed);
  redraw();
  if (!document.activeElement.closest("#explanation")) document.getElementById("explanation")?.focus({ preventScroll: true });
}

async function loadExplanation() {
  const open = state.open;
  if (!open) return;
  const listed = isNumber(open.key) && partWith(+open.key);
  if (isNumber(open.key)) open.explanation = listed ? await source.explanation(listed, open.key) : null;
  else {
    const step = state.part && unpacked(state.part).corrected.find(({ key }) => key === open.key);
    const changes = step?.row.details?.map(([text]) => text).join("\n") ?? "";
    open.explanation = step ? { what: step.row.what, sections: [["When", step.when], ["Change", changes]] } : null;
  }
  open.among = [...(document.getElementById(open.from)?.querySelectorAll("[data-event]") ?? [])].map((one) => one.dataset.event);
  if (listed && !open.among.includes(open.key)) {
    open.among = (await source.part(listed))?.played.map(({ key }) => key).filter(isNumber) ?? [];
  }
}

function closeExplanation() {
  if (history.state === "over") history.back();
  else history.replaceState(null, "", viewLink());
  dropExplanation();
}

function dropExplanation() {
  if (!state.open) return;
  const { key, from, opener } = state.open;
  redraw(() => (state.open = null));
  (document.getElementById(from)?.querySelector(`[data-event="${key}"]`) ?? opener)?.focus({ preventScroll: true });
}

// Searching.

let typing, searches = 0;

function typed({ target }) {
  state.text = target.value;
  clearTimeout(typing);
  typing = setTimeout(() => {
    const link = state.text.trim() ? `#q=${encodeURIComponent(state.text)}` : "#";
    history[state.view === "search" ? "replaceState" : "pushState"](null, "", link);
    route();
  }, 250);
}

async function search(most = FOUND) {
  const mine = ++searches, stillWanted = () => mine === searches;
  if (most === FOUND) redraw(() => Object.assign(state, { found: null, searchError: "" }));
  try {
    const found = await source.search(state.overview, state.text.trim(), state.who, most, stillWanted);
    if (stillWanted()) redraw(() => Object.assign(state, { found, most }));
  } catch (error) {
    if (stillWanted()) redraw(() => (state.searchError = error instanceof Refused ? error.message : "The search got no answer."));
  }
}

// Moving about.

let shownLink = null, upToDate = null;

// The live page's front has the latest part in hand. Says whether the part is still the one that is wanted.
async function loadPart() {
  const wanted = () => (state.view === "part" ? partWith(state.anchor) : LIVE && state.overview.parts.at(-1)) || null;
  const listed = wanted(), part = listed && (await source.part(listed));
  if (wanted()?.first !== listed?.first) return false;
  Object.assign(state, { listed, part });
  return true;
}

async function route() {
  // A new link that is pasted into this tab does not load the page again by itself.
  if (LIVE && /[#&]token=/.test(location.hash)) return location.reload();
  if (!state.overview) return;
  const link = location.hash || "#";
  dropExplanation();
  if (link === shownLink) return;
  if (shownLink) scrolls.set(shownLink, scrollY);
  const [, kind, value] = link.match(/^#([spe](?=\d+$)|q=)(.*)$/) ?? [];
  const anchor = kind === "s" ? state.overview.parts.find(({ number }) => number === +value)?.first : +value;
  state.view = !kind ? "front" : kind === "q=" ? "search" : "part";
  state.text = kind === "q=" ? new URLSearchParams(link.slice(1)).get("q") : "";
  searches++;
  if (state.view === "part") {
    Object.assign(state, { anchor, listed: partWith(anchor), part: null, selected: null, mode: "played", visit: state.visit + 1 });
    state.zoomed.clear();
  }
  const mine = (shownLink = viewLink());
  redraw();
  scrollTo(0, (state.view !== "part" && scrolls.get(link)) || 0);
  if (state.view === "search") return search();
  await loadPart().catch(missed);
  if (mine !== shownLink) return;
  redraw(null, showSelected);
  document.querySelector("h1[tabindex]")?.focus({ preventScroll: true });
  if (kind === "e") await arriveAt(value);
}

// A link that someone sent opens the event's session at that event.
async function arriveAt(key) {
  const step = state.part && unpacked(state.part).played.find((one) => one.key === key);
  if (step && !concernsReader(step)) state.who = 0;
  if (step) select(step);
  document.querySelector("#track [aria-current]")?.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", eventLink(key));
  state.open = { key, from: "track", among: [] };
  await explain(key, "track");
}

// Keeping up with the game.

let heard = Date.now(), refusal = "";

// What could not be fetched is asked for again at the next look.
function missed(error) {
  if (!LIVE) throw error;
  upToDate = null;
}

async function catchUp() {
  const overview = await source.overview(), first = !state.overview;
  if (!overview) throw new Error("The server has no such page.");
  if (!first && overview.gm !== state.overview.gm) throw new Refused("The server now gives another view. Reload to see it.");
  if (overview === upToDate) return;
  upToDate = state.overview = overview;
  if (first) return route();
  const moved = state.view === "part" && shownLink === location.hash;
  if (!(await loadPart())) upToDate = null;
  if (state.view === "part") shownLink = viewLink();
  if (moved && !state.open && shownLink !== location.hash) history.replaceState(null, "", shownLink);
  // A reader at the end of the list is kept at its end, and any other is left where they are.
  const track = document.getElementById("track");
  const follows = track && !state.selected && isGrowing() && track.scrollHeight - track.scrollTop - track.clientHeight < 8;
  redraw(null, follows && (() => (track.scrollTop = track.scrollHeight)));
  await loadExplanation();
  if (state.open) redraw();
}

async function watch() {
  try {
    await catchUp();
    [heard, refusal] = [Date.now(), ""];
  } catch (error) {
    missed(error);
    refusal = error instanceof Refused ? error.message : "";
  }
  warnIfSilent();
  setTimeout(watch, POLL_MS);
}

function warnIfSilent() {
  const silence = state.overview ? "Not connected, so this may be out of date. Trying again…" : "Waiting for the server…";
  const warning = refusal || (Date.now() - heard > SILENCE_MS ? silence : "");
  if (warning !== state.warning) redraw(() => (state.warning = warning));
}

// Starting.

history.scrollRestoration = "manual";
addEventListener("popstate", route);
addEventListener("resize", () => redraw());
// A click's own place is rounded to a pixel, and on a phone it is moved towards the nearest link.
addEventListener("pointerdown", (event) => (state.pressed = event), true);
addEventListener("keydown", ({ key }) => key === "Escape" && state.open && closeExplanation());
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#e']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const key = link.getAttribute("href").slice(2);
  if (!("goes" in link.dataset)) return void explain(key, link.closest("[data-events]")?.id);
  history.replaceState(null, "", eventLink(key));
  route();
});

redraw();
if (LIVE) {
  watch();
  setInterval(warnIfSilent, 250);
} else if (!window.DecompressionStream) {
  redraw(() => (state.warning = "This browser is too old to open the report."));
} else {
  source.overview().then((overview) => {
    state.overview = overview;
    if (overview.opensOn && !location.hash) history.replaceState(null, "", `#s${overview.opensOn}`);
    return route();
  });
}
