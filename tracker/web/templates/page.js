"use strict";
// Only shows what is on the page already: no rule, pool or sentence is worked out here.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const trackOf = (replay) => replay.querySelector(".track:not([hidden])");
const stepsOf = (replay) => [...trackOf(replay).querySelector("ol").children];
const sliderOf = (replay) => replay.querySelector("input");

function show(replay, wanted, follow = true) {
  const steps = stepsOf(replay), slider = sliderOf(replay), track = trackOf(replay);
  const index = Math.max(0, Math.min(wanted, steps.length - 1)), step = steps[index];
  slider.max = steps.length - 1;
  slider.value = index;
  const place = `${step.dataset.when} · ${index} of ${steps.length - 1}`;
  slider.setAttribute("aria-valuetext", place);
  replay.querySelector("output").textContent = place;
  track.querySelector("[aria-current]")?.removeAttribute("aria-current");
  step.setAttribute("aria-current", "step");
  const faces = document.getElementById("faces").content.children;
  const party = step.dataset.party.split(" ").filter(Boolean);
  replay.querySelector(".faces").replaceChildren(...party.map((face) => faces[face].cloneNode(true)));
  if (follow) track.scrollTop = step.offsetTop - (track.clientHeight - step.offsetHeight) / 2;
}

function choose(replay, mode) {
  for (const track of all(".track", replay)) track.hidden = track.dataset.mode !== mode;
  for (const button of all("button[data-mode]", replay)) button.ariaPressed = button.dataset.mode === mode;
}

// Stays at the same event in the other version, or at the nearest before it.
function switchTo(replay, mode) {
  const slider = sliderOf(replay), atEnd = slider.value === slider.max;
  const passed = stepsOf(replay).slice(1, +slider.value + 1).map((step) => step.dataset.origin).reverse();
  choose(replay, mode);
  const origins = stepsOf(replay).map((step) => step.dataset.origin);
  const same = passed.find((origin) => origin !== "0" && origins.includes(origin));
  show(replay, atEnd ? Infinity : same ? origins.indexOf(same) : 0);
}

function followLink() {
  const explanation = document.querySelector(".explanation:target");
  if (!explanation) return;
  const links = all(`li > a[href="#${explanation.id}"]`);
  const link = links.find((one) => !one.closest(".track").hidden) ?? links[0];
  if (link) {
    const replay = link.closest(".replay");
    replay.open = true;
    choose(replay, link.closest(".track").dataset.mode);
    show(replay, stepsOf(replay).indexOf(link.parentElement));
  }
  explanation.focus({ preventScroll: true });
}

function start(kept = new Map()) {
  for (const replay of all(".replay")) {
    const { open = replay.open, mode = "played", index = Infinity } = kept.get(replay.id) ?? {};
    replay.querySelector(".controls").hidden = false;
    replay.open = open;
    choose(replay, mode);
    show(replay, index);
    replay.addEventListener("toggle", () => show(replay, +sliderOf(replay).value));
  }
  for (const chart of all(".scroll")) chart.scrollLeft = chart.scrollWidth;
  // The token, if there is one, goes with each link.
  for (const link of all("a[data-session]")) {
    const query = new URLSearchParams(location.search);
    link.dataset.session ? query.set("session", link.dataset.session) : query.delete("session");
    link.search = query;
  }
}

document.addEventListener("input", ({ target }) => show(target.closest(".replay"), +target.value));
document.addEventListener("click", ({ target }) => {
  const replay = target.closest(".replay"), button = target.closest("button"), step = target.closest(".track li");
  if (button?.dataset.mode) switchTo(replay, button.dataset.mode);
  else if (button) show(replay, +sliderOf(replay).value + +button.dataset.move);
  else if (step) show(replay, stepsOf(replay).indexOf(step), false);
});
document.addEventListener("keydown", (event) => {
  const replay = event.target.closest(".replay"), move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Escape" && document.querySelector(".explanation:target")) location.hash = "_";
  else if (replay && move && !event.altKey && event.target !== sliderOf(replay)) {
    event.preventDefault();
    show(replay, +sliderOf(replay).value + move);
  }
});
addEventListener("hashchange", followLink);
addEventListener("load", followLink);
start();

async function get(path) {
  const response = await fetch(path + location.search);
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

// A reader who has stepped back stays where they are; one at the end follows the game.
async function refresh() {
  const page = new DOMParser().parseFromString(await get("./"), "text/html");
  const kept = new Map(all(".replay").map((replay) => {
    const { value, max } = sliderOf(replay);
    return [replay.id, { open: replay.open, mode: trackOf(replay).dataset.mode, index: value === max ? Infinity : +value }];
  }));
  const reading = document.querySelector(".explanation:target"), top = scrollY;
  document.querySelector("main").replaceWith(page.querySelector("main"));
  start(kept);
  if (reading) location.replace(location.hash);
  scrollTo(0, top);
}

async function watch() {
  try {
    if (await get("seal") !== document.querySelector("main").dataset.seal) await refresh();
    document.getElementById("live").textContent = "live";
  } catch {
    document.getElementById("live").textContent = "not connected, so this may be out of date";
  }
  setTimeout(watch, 500);
}
if ("live" in document.body.dataset) watch();
