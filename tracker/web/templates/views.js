// What the page looks like, given its state. Every number and sentence about the campaign comes from the data.

// So many sessions are listed until the rest are asked for, and so many events on the live page's front.
const LISTED = 30, LATEST = 6;

function wholePage() {
  const { overview, view, warning } = state;
  const banner = h("p.warning", { role: "alert", hidden: !warning && "" }, warning);
  if (!overview) return [h("div.top", banner), h("main", h("p.waiting", "Opening…"))];
  return [
    h("div.top", banner, bar()),
    h("main", { key: view }, { front, part: partPage, search: searchPage }[view](), footer()),
    state.open && dialog(),
  ].filter(Boolean);
}

function bar() {
  const { name, names, gm } = state.overview;
  const narrow = ({ target }) => redraw(() => (state.who = +target.value), state.view === "search" && search);
  return h("nav.bar",
    h("a.home", { href: "#", "aria-label": `${name}: the party and all sessions` }, h("i", "⌂"), h("span", name)),
    gm && h("em.tally", "GM"),
    h("select", { "aria-label": "Character", value: state.who, onchange: narrow },
      h("option", { value: 0 }, "Everyone"),
      Object.entries(names).map(([who, called]) => h("option", { key: who, value: who }, called))),
    h("input", { type: "search", placeholder: "Search", "aria-label": "Search", maxlength: 200, value: state.text, oninput: typed }));
}

function footer() {
  const { seal } = state.overview;
  return h("footer",
    h("p", "Seal ", h("code", seal)),
    h("p.dim", "Keep it. ", h("code", "tracker verify --seal"), " can later show that nothing up to here was rewritten."));
}

const leftOut = () => state.overview.leftOut.map((text) =>
  h("p.notice", text.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece))));

// The front.

function front() {
  const { name, gm, clock, turn, cards, parts } = state.overview;
  const shown = cards.filter(({ who }) => !state.who || who === state.who);
  return [
    h("header",
      h("p.kicker", gm ? "The GM's view: it shows secrets" : "The players' view", LIVE && !state.warning && " · live"),
      h("h1", name),
      h("p.clock", clock, turn && ` · ${turn}`)),
    leftOut(),
    h("section", { id: "party" },
      h("h2", "The party now"),
      h("div.cards", { class: shown.length % 3 === 0 && "threes" }, shown.map(card), !shown.length && h("p.dim", state.who ? "No longer in play." : "Nobody has joined yet."))),
    LIVE && latest(parts.at(-1)),
    h("section", { id: "whole" },
      h("h2", "Session by session"),
      campaignChart()),
    sessionList(),
  ];
}

function card({ who, name, npc, pools, tags, rest, owes, derived }) {
  return h("article.card", { key: who },
    h("h3", name, npc && h("small", " NPC")),
    h("div.pools", bars(pools, rest)),
    tagList(pools, tags),
    owes && h("p.warn", `Owes ${owes}`),
    derived.length > 0 && h("dl.derived", { class: derived.length > 5 && "many" }, derived.map(([label, value]) => h("div", h("dt", label), h("dd", value)))));
}

function bars(pools, rest = {}) {
  return Object.entries(pools).filter(([, [, maximum]]) => maximum !== null).map(([pool, [now, maximum]]) =>
    h("span.pool", { key: pool, class: 3 * now < maximum ? "low" : !now && !maximum && "unused" },
      h("b", state.overview.labels[pool] ?? pool),
      h("span.n", `${now}/${maximum}`),
      h("i", { style: `--fill:${maximum ? Math.max(0, Math.round((100 * now) / maximum)) : 0}%` }),
      rest[pool] && h("small", `rest: ${rest[pool]}`)));
}

function tagList(pools, tags) {
  const tallies = Object.entries(pools).filter(([, [now, maximum]]) => maximum === null && now);
  return h("span.tags",
    tallies.map(([pool, [now]]) => h("em.tally", `${state.overview.labels[pool] ?? pool} ${now}`)),
    tags.map((tag) => h("em", tag)));
}

function latest(listed) {
  const steps = state.listed?.first === listed.first && state.part ? stepsOf("played").slice(1).slice(-LATEST) : [];
  return h("section", { id: "latest" },
    h("h2", "Just now ", h("a.aside", { href: partLink(listed) }, `${listed.title} ›`)),
    h("ol.events.boxed", { id: "just-now", "data-events": "" }, steps.map((step) => eventRow(step))));
}

function sessionList() {
  const all = state.overview.parts.filter(({ courses }) => !state.who || courses[state.who]).reverse();
  const shown = state.allListed ? all : all.slice(0, LISTED);
  return h("section", { id: "sessions" },
    h("h2", "Sessions"),
    h("ol.sessions", shown.map((listed) => h("li", { key: listed.first, class: !listed.number && "between" },
      h("a", { href: partLink(listed) }, h("span", listed.title), h("small", listed.when, !source.has(listed) && " · left out"))))),
    shown.length < all.length &&
      h("button.more", { onclick: () => redraw(() => (state.allListed = true)) }, `Show the ${all.length - shown.length} earlier`));
}

// One session.

function partPage() {
  const { listed, part } = state, { parts } = state.overview;
  if (!listed) return [h("header", h("h1", { tabindex: -1 }, "There is no such session or event here")), leftOut()];
  const at = parts.findIndex(({ first }) => first === listed.first);
  const neighbour = (other, rel) => other && h("a", { key: rel, rel, href: partLink(other) }, h("span", other.title));
  return [
    h("header.part",
      h("h1", { tabindex: -1 }, listed.title),
      h("p.clock", listed.when),
      h("nav.neighbours", neighbour(parts[at - 1], "prev"), neighbour(parts[at + 1], "next"))),
    !source.has(listed) ? leftOut() : !part ? h("p.waiting", "Opening…") : [replay(), charts()],
  ];
}

function replay() {
  const steps = stepsOf(state.mode), at = placeIn(steps), step = steps[at], last = steps.length - 1;
  const place = `${step.when} · ${at} of ${last}`, go = (index) => select(steps[Math.max(0, Math.min(index, last))]);
  const mode = (name, label) => h("button", { "aria-pressed": String(state.mode === name), onclick: () => switchTo(name) }, label);
  const keys = (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move || event.altKey || event.target.type === "range") return;
    event.preventDefault();
    go(at + move);
  };
  const faces = Object.entries(step.party).filter(([who, face]) => face && (!state.who || +who === state.who));
  return h("section.replay", { key: `replay ${state.visit}`, "aria-label": "Replay", onkeydown: keys },
    h("div.desk",
      h("div.choices", { role: "group", "aria-label": "Version" }, mode("played", "As played"), mode("corrected", "Corrected")),
      h("div.scrub",
        h("button", { "aria-label": "Back one event", onclick: () => go(at - 1) }, "‹"),
        h("input", {
          type: "range", min: 0, max: last, value: at, "aria-label": "Place in the session", "aria-valuetext": place,
          oninput: ({ target }) => go(+target.value),
        }),
        h("button", { "aria-label": "On one event", onclick: () => go(at + 1) }, "›")),
      h("p.place", h("output", place),
        isGrowing() && state.selected && h("button.quiet", { onclick: () => select(null) }, "Follow the game")),
      h("div.faces", faces.map(([who, [name, pools, tags]]) =>
        h("div.face", { key: who }, h("strong", name), tagList(pools, tags), h("span.pools", bars(pools)))))),
    h("div.track", { id: "track", "data-events": "", tabindex: 0, role: "group", "aria-label": "Events" },
      h("ol.events", steps.map((one, index) => [
        one.when !== steps[index - 1]?.when && h("li.time", { key: `time ${one.key}` }, one.when),
        eventRow(one, {
          "aria-current": index === at && "step", class: at > 0 && index > at && "ahead", onclick: () => select(one, false),
        }),
      ])),
      state.mode === "played" && state.part.addedLater.length > 0 && h("p.later", "Added to this session later: ",
        state.part.addedLater.map(([number, what], index) => [index > 0 && "; ", cite(number), ` ${what}`]))));
}

function eventRow({ key, row }, attributes = {}) {
  const { what, details = [], flags = [], struck, cites } = row;
  return h("li.event", { key, "data-key": key, ...attributes },
    isNumber(key)
      ? h("a.id", { href: eventLink(key), "data-event": key, "aria-label": `Explain event ${key}` }, `#${key}`)
      : h("span.id"),
    h("div",
      h("span.what", { class: struck && "struck" }, what),
      flags.map((flag) => [" ", h("em", linked(flag, cites))]),
      details.map(([text, tone]) => h("p", { class: tone }, linked(text, cites)))));
}

const cite = (number) => h("a", { href: eventLink(number) }, `#${number}`);

// Only a number that the data names as an event becomes a link. Any other is part of someone's text.
const linked = (text, cites = []) =>
  !cites.length ? text : text.split(/(#\d+)/).map((piece, index) => (index % 2 && cites.includes(+piece.slice(1)) ? cite(piece.slice(1)) : piece));

function charts() {
  const shown = state.part.charts.filter(({ who }) => !state.who || who === state.who);
  return shown.length > 0 && h("section", { id: "charts" },
    h("h2", "Over time"),
    h("p.legend",
      h("span", h("i.key.line"), "value"), h("span", h("i.key.dashed"), "maximum"), h("span", h("i.key.lost"), "maximum lost"),
      h("span", h("i.dot.falls"), "loss"), h("span", h("i.dot"), "gain"), h("span", h("i.dot.falls.causeless"), "no cause given"),
      h("span", "With all corrections. Each event has the same room, and long gaps are shortened.")),
    h("div.charts", shown.map((chart) => sessionChart(chart, unpacked(state.part).corrected))));
}

// A search.

function searchPage() {
  const { found, most, searchError } = state, groups = new Map();
  for (const hit of found ?? []) {
    const listed = partWith(+hit.key);
    if (listed) groups.set(listed, [...(groups.get(listed) ?? []), hit]);
  }
  const count = found?.length >= most ? `The latest ${most} events` : `${found?.length || "No"} event${found?.length === 1 ? "" : "s"}`;
  return [
    h("header.part",
      h("h1", `“${state.text}”`),
      h("p.clock", { role: "status" }, searchError || (found ? count : "Searching…"))),
    leftOut(),
    h("div", { id: "found", "data-events": "" }, [...groups].map(([listed, hits]) =>
      h("section.found", { key: listed.first },
        h("h3", h("a", { href: partLink(listed) }, listed.title)),
        h("ol.events.boxed", hits.map((hit) => eventRow(hit)))))),
    found?.length >= most && h("button.more", { onclick: () => search(2 * most) }, "Show earlier ones"),
  ];
}

// An explanation.

function dialog() {
  const { key, explanation, among } = state.open, at = among.indexOf(key), listed = isNumber(key) && partWith(+key);
  const { what, flags = [], sections = [], cites } = explanation ?? {};
  const move = (by) => at >= 0 && among[at + by] && explain(among[at + by], state.open.from);
  const button = (by, label) => h("button", { "aria-disabled": String(at < 0 || !among[at + by]), onclick: () => move(by) }, label);
  const keys = (event) => !event.altKey && { ArrowLeft: () => move(-1), ArrowRight: () => move(1) }[event.key]?.();
  return h("aside.explanation", { id: "explanation", role: "dialog", tabindex: -1, "aria-labelledby": "explained", onkeydown: keys },
    h("div.head",
      h("h3", { id: "explained" }, isNumber(key) && [h("span.dim", `#${key}`), " "], what, flags.map((flag) => [" ", h("em", linked(flag, cites))])),
      h("button.close", { "aria-label": "Close", onclick: closeExplanation }, "×")),
    h("div.body", { key },
      explanation === undefined && h("p.dim", "Opening…"),
      explanation === null && [h("p", "There is no such event here."), leftOut()],
      h("dl", sections.map(([heading, text]) => [h("dt", heading), h("dd", linked(text, cites))]))),
    h("div.foot",
      button(-1, "‹ Previous"),
      listed && explanation && listed.first !== (state.view === "part" && state.listed?.first) &&
        h("a", { href: eventLink(key), "data-goes": "" }, "See it in its session"),
      button(1, "Next ›")));
}
