// Draws the charts from the points that it is given. Across is in percent, and down in pixels.

// How wide a label is taken to be, for each letter and around it.
const LETTER = 6.6, MARGIN = 12;
// How far from a mark a tap still counts.
const REACH = 24;

// The labels that fit side by side. Those that come first are the last to be dropped.
function spaced(labels, pixels, centred) {
  const kept = [];
  for (const label of labels) {
    const width = label.text.length * LETTER + MARGIN, at = (label.x * pixels) / 100;
    const left = centred ? Math.max(0, Math.min(at - width / 2, pixels - width)) : at, right = left + width;
    if (right > pixels + 1 || kept.some((other) => left < other.right && other.left < right)) continue;
    kept.push({ ...label, left, right });
  }
  return kept.sort((a, b) => a.x - b.x);
}

const gapLabels = (gaps, pixels) =>
  spaced(gaps.sort((a, b) => b.seconds - a.seconds), pixels, true).map(({ left, right, text }) =>
    h("span.gap", { style: `left:${left}px;width:${right - left}px` }, text));

function scale(values, maxima, least, most) {
  const top = maxima.reduce((a, b) => Math.max(a, b), 1), lowest = values.reduce((a, b) => Math.min(a, b), 0);
  const height = Math.max(least, Math.min(most, 7 * (top - lowest + 1)));
  const y = (value) => +(7 + ((height - 10) * (top - value)) / (top - lowest + 1)).toFixed(1);
  const ticks = [top, ...(y(0) - y(top) > 11 ? [0] : []), ...(y(lowest) - y(0) > 13 ? [lowest] : [])];
  return { height, y, ticks: ticks.map((tick) => h("span", { style: `top:${y(tick)}px` }, String(tick))) };
}

const drawing = (width, height, label, ...paths) =>
  h("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", role: "img", "aria-label": label }, paths);

// A band's edge runs half a point above its highest value, so that a value is plainly in it or out of it.
const bandEdge = ([, top]) => top + 0.5;
const bandClass = (bands, index) => (index === bands.length - 1 ? "band worst" : "band");

// One session.

function sessionChart(chart, steps) {
  const id = `chart-${chart.who}`, room = state.widths[id] ?? 0, name = state.overview.names[chart.who];
  const crowded = chart.width * 0.6 > room, zoomed = crowded && state.zoomed.has(chart.who);
  const pixels = zoomed ? Math.max(2 * room, chart.width) : room, percent = (x) => +((100 * x) / chart.width).toFixed(4);
  const panels = Object.entries(chart.panels).map(([pool, one]) => sessionPanel(chart, pool, one, steps, percent));
  const times = spaced(chart.times.map(([x, step]) => ({ x: percent(x), text: steps[step].when })), pixels, false);
  const gaps = chart.gaps.map(([x, text, seconds]) => ({ x: percent(x), text, seconds }));
  const zoom = () => redraw(() => state.zoomed.delete(chart.who) || state.zoomed.add(chart.who));
  return h("figure.chart", { key: id },
    h("figcaption",
      h("h3", name),
      chart.steady && h("span", `Unchanged: ${chart.steady}`),
      crowded && panels.length > 0 &&
        h("button.quiet", { onclick: zoom, "aria-label": `${zoomed ? "Show the whole of" : "Zoom in on"} ${name}'s chart` },
          zoomed ? "Show the whole" : "Zoom in")),
    panels.length > 0 && h("div.plot",
      h("div.scales", { "aria-hidden": "true" }, panels.map((one) => one.scale)),
      h("div.scroll", { id, "data-measured": "" },
        h("div.canvas", { style: zoomed && `width:${pixels}px` },
          panels.map((one) => one.panel),
          h("div.gaps", gapLabels(gaps, pixels)),
          h("div.times", times.map(({ x, text }) => h("span", { style: `left:${x}%` }, text)))))));
}

function sessionPanel(chart, pool, { moves, bands, summary }, steps, percent) {
  const maxima = moves.map((move) => move[2]), label = state.overview.labels[pool] ?? pool, id = `marks-${chart.who}-${pool}`;
  const { height, y, ticks } = scale(moves.map((move) => move[1]), maxima, 68, 150);
  // Recovery is a slope, and an event a step.
  const path = (level, sloped) =>
    moves.map((move, index) => {
      const [x, , , slope] = move, down = y(level(move, index));
      return !index ? `M0 ${down}` : sloped && slope ? `H${x - slope}L${x} ${down}` : `H${x}V${down}`;
    }).join("") + `H${chart.width}`;
  const filled = (level) => `${path(level)}V${height}H0Z`;
  let highest = 0;
  const everHad = maxima.map((maximum) => (highest = Math.max(highest, maximum))), named = bands[maxima[0]];
  const marks = moves.flatMap(([x, now, maximum, , step], index) => {
    if (!step) return [];
    const { key, row } = steps[step], [, was, wasMaximum] = moves[index - 1];
    const text = `${isNumber(key) ? `#${key} ` : ""}${row.what}: ${label} ${now}/${maximum}`;
    const kind = [(now < was || maximum < wasMaximum) && "falls", !isNumber(key) && "causeless"];
    return [{ key, text, kind: kind.filter(Boolean).join(" "), style: `left:${percent(x)}%;top:${y(now)}px` }];
  });
  // A chart is one stop for Tab, and the arrow keys move among its marks.
  const stop = marks.find(({ key }) => key === state.stops[id]) ?? marks[0];
  return {
    scale: h("div", { key: pool, style: `height:${height}px` }, h("b", label), ticks),
    panel: h("div.panel", { key: pool, id, "data-events": "", style: `height:${height}px`, onclick: tapMark, onkeydown: moveMark },
      drawing(chart.width, height, summary,
        named.map((_, index) =>
          h("path", { class: bandClass(named, index), d: filled((move) => bandEdge(bands[move[2]][index])) })),
        h("path.lost", { d: filled((move) => move[2]) + filled((_, index) => everHad[index]) }),
        h("path.maximum", { d: path((move) => move[2]) }),
        h("path.value", { d: path((move) => move[1], true) })),
      named.map((band) => h("div.band-name", { style: `top:${y(bandEdge(band))}px` }, h("span", band[0]))),
      marks.map(({ key, text, kind, style }) => h("a.dot", {
        key, style, class: kind, href: eventLink(key), title: text, "aria-label": text, "data-event": key,
        tabindex: key === stop.key ? 0 : -1, "aria-current": state.open?.key === key && "true",
      }))),
  };
}

// Marks may overlap, so a tap goes to the nearest centre, and not to whichever lies on top.
function tapMark(event) {
  if (!event.detail || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { clientX, clientY } = state.pressed ?? event;
  const distances = [...this.querySelectorAll("a.dot")].map((mark) => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return [Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY), mark];
  });
  const [distance, mark] = distances.sort((a, b) => a[0] - b[0])[0] ?? [];
  if (distance <= REACH) explain(mark.dataset.event, this.id);
}

function moveMark(event) {
  const marks = [...this.querySelectorAll("a.dot")], at = marks.indexOf(event.target);
  const mark = marks[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: marks.length - 1 }[event.key]];
  if (!mark || event.altKey) return;
  event.preventDefault();
  redraw(() => (state.stops[this.id] = mark.dataset.event));
  mark.focus();
}

// The whole campaign: a column for each session, and a narrower one for what lies between two.

function campaignChart() {
  const { parts, names, labels, charted, hardestHit } = state.overview, pixels = state.widths.campaign ?? 0;
  const pool = charted.includes(state.pool) ? state.pool : hardestHit;
  let width = 0;
  const columns = parts.map((listed) => ({ listed, left: width, right: (width += listed.number ? 4 : 1) }));
  const middle = ({ left, right }) => (50 * (left + right)) / width;
  const everyone = Object.keys(names).filter((who) => parts.some(({ courses }) => courses[who]));
  const rows = (state.who ? charted.map((one) => [state.who, one, labels[one]]) : everyone.map((who) => [who, pool, names[who]]))
    .filter(([who, one]) => parts.some(({ courses }) => courses[who]?.[one]?.[2][1]));
  if (!rows.length) return h("p.dim", "There is nothing to chart yet.");
  const pointed = columns.find(({ listed }) => listed.first === state.pointed);
  const panels = rows.map(([who, one, title]) => campaignPanel(columns, width, who, one, title, pointed));
  const numbered = columns.filter(({ listed }) => listed.number && listed.piece < 2);
  const every = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((n) => (n * pixels) / numbered.length > 38) ?? 1000;
  const numbers = numbered.filter(({ listed }) => listed.number % every === 0 || listed.number === 1)
    .map((column) => ({ x: middle(column), text: `${pixels / numbered.length > 110 ? "Session " : ""}${column.listed.number}` }));
  const gaps = columns.filter(({ listed }) => listed.gap)
    .map((column) => ({ x: middle(column), text: column.listed.gap, seconds: column.listed.seconds }));
  const under = ({ clientX, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect(), x = ((clientX - box.left) / box.width) * width;
    return (columns.find(({ right }) => x < right) ?? columns.at(-1)).listed;
  };
  const point = (listed) => listed.first !== state.pointed && redraw(() => (state.pointed = listed.first));
  const move = (event) => {
    const at = pointed ? columns.indexOf(pointed) : columns.length;
    const column = columns[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: columns.length - 1 }[event.key]];
    if (event.key === "Enter" && pointed) location.hash = partLink(pointed.listed);
    if (!column || event.altKey) return;
    event.preventDefault();
    point(column.listed);
  };
  // A finger cannot point without tapping, so its first tap on a column only points.
  const tap = (event) => {
    const listed = under(state.pressed ? { clientX: state.pressed.clientX, currentTarget: event.currentTarget } : event);
    if (state.pressed?.pointerType === "mouse" || listed.first === state.pointed) location.hash = partLink(listed);
    else point(listed);
  };
  const named = state.who ? [] : Object.values(state.overview.bands[pool])[0];
  const legend = h("p.legend",
    h("span", h("i.key.line"), "from start to end"), h("span", h("i.key.fall"), "how low it fell"),
    h("span", h("i.key.dashed"), "maximum"),
    named.map(([label], index) => h("span", h("i.key", { class: bandClass(named, index) }), label)));
  return [legend, h("figure.chart.whole",
    h("figcaption",
      !state.who && charted.length > 1 && h("div.choices", { role: "group", "aria-label": "Pool" }, charted.map((one) =>
        h("button", { "aria-pressed": String(one === pool), onclick: () => redraw(() => (state.pool = one)) }, labels[one]))),
      h("p.pointed", { "aria-live": "polite" }, pointed
        ? h("a", { href: partLink(pointed.listed) }, `${pointed.listed.title} ›`)
        : "Choose a session to open it.")),
    h("div.plot",
      h("div.scales", { "aria-hidden": "true" }, panels.map((one) => one.scale)),
      h("div.canvas", {
        id: "campaign", "data-measured": "", tabindex: 0, role: "group", onclick: tap, onkeydown: move,
        "aria-label": "The campaign, session by session. The arrow keys choose one, and Enter opens it.",
        onpointermove: (event) => event.pointerType === "mouse" && point(under(event)),
      },
        pointed && h("div.pointer", { style: `left:${middle(pointed)}%;width:${(100 * (pointed.right - pointed.left)) / width}%` }),
        panels.map((one) => one.panel),
        h("div.gaps", gapLabels(gaps, pixels)),
        h("div.numbers", spaced(numbers, pixels, true).map(({ left, right, text }) =>
          h("span", { style: `left:${left}px;width:${right - left}px` }, text))))))];
}

function campaignPanel(columns, width, who, pool, title, pointed) {
  const { bands, labels, names } = state.overview, courseOf = ({ listed }) => listed.courses[who]?.[pool];
  const own = columns.filter(courseOf).map((column) => {
    const [start, lowest, [end, maximum]] = courseOf(column);
    return { ...column, start, lowest, end, maximum };
  });
  const { height, y, ticks } = scale(own.map((one) => one.lowest), own.flatMap((one) => [one.maximum, one.start]), 56, 84);
  const path = (piece) => own.map(piece).join("");
  const box = (left, right, top, bottom) => `M${left} ${top}H${right}V${bottom}H${left}Z`;
  const line = (first, last) => path((one, index) => {
    const joined = index && own[index - 1].right === one.left;
    return `${joined ? "" : `M${one.left} ${y(first(one))}`}L${one.right} ${y(last(one))}`;
  });
  const bandsOf = (one) => bands[pool][one.maximum], named = bandsOf(own[0]), pixel = width / (state.widths.campaign || 1);
  const fall = ({ left, right, start, lowest, end }) => {
    const inset = columns.length > 60 ? 0 : Math.max((right - left) * 0.15, (right - left - 22 * pixel) / 2);
    return box(left + inset, right - inset, y(Math.max(start, end)), y(lowest));
  };
  const at = own.find((one) => one.listed === pointed?.listed);
  return {
    scale: h("div", { key: `${who} ${pool}`, style: `height:${height}px` }, ticks),
    panel: h("div.panel", { key: `${who} ${pool}`, style: `height:${height}px` },
      h("p.row-name", h("b", title), at && h("span", `lowest ${at.lowest}, ends ${at.end}/${at.maximum}`)),
      drawing(width, height, `${names[who]}'s ${labels[pool]}, session by session`,
        named.map((_, index) => h("path", {
          class: bandClass(named, index),
          d: path((one) => (bandsOf(one)[index] ? box(one.left, one.right, y(bandEdge(bandsOf(one)[index])), height) : "")),
        })),
        columns.length <= 60 && h("path.divide", { d: columns.slice(1).map(({ left }) => `M${left} 0V${height}`).join("") }),
        h("path.fall", { d: path(fall) }),
        h("path.maximum", { d: line((one) => one.maximum, (one) => one.maximum) }),
        h("path.value", { class: columns.length > 60 && "thin", d: line((one) => one.start, (one) => one.end) }))),
  };
}
