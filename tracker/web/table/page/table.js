// The screen: it follows the server, and turns taps into commands.

import * as dialogs from "./dialogs.js";
import { ask, command, keepSeat, pause, token } from "./server.js";
import { update } from "./zones.js";

const { attempt, el, run, say } = dialogs;
// The server answers every two seconds, news or none.
const SILENCE_MS = 4000, FIRST_MS = 20000;
const picked = new Set(), warning = document.querySelector("#warning");

function showPicked() {
  const cards = [...document.querySelectorAll("[data-pick]")], names = cards.map((card) => card.dataset.pick);
  for (const name of picked) if (!names.includes(name)) picked.delete(name);
  for (const card of cards) card.setAttribute("aria-pressed", picked.has(card.dataset.pick));
  document.querySelector("#picked").textContent = picked.size ? `For ${[...picked].join(", ")}:` : "Pick some cards, and then an action.";
}

function warn(text) {
  Object.assign(warning, { textContent: text, hidden: !text });
  document.body.classList.toggle("stale", Boolean(text));
}

async function follow() {
  for (let version = "", unstarted = false; ;) {
    try {
      const news = await ask(`screen?have=${version}`, { ms: version ? SILENCE_MS : FIRST_MS });
      document.body.dataset.role = news.role;
      if (news.systems) {
        if (!unstarted) dialogs.begin(news.systems);
        unstarted = true;
        await pause(500); // It may be started at a terminal instead.
        continue;
      }
      if (unstarted) return location.reload();
      if (news.role === "player" && !version) keepSeat();
      // On the GM's screen, rolls come and go beside the cards, so that no card moves under a finger.
      if (news.role === "gm" && !version) document.querySelector("aside").prepend(document.querySelector("[data-zone=owed]"));
      update(news.zones);
      version = news.version;
      showPicked();
      warn("");
    } catch (error) {
      warn(error.status ? error.message : "Not connected. What you see may be out of date. Trying again…");
      await pause(error.status === 401 ? 5000 : 500);
    }
  }
}

async function tap({ dataset }) {
  const words = dataset.words && JSON.parse(dataset.words);
  const done = async (filled) => (await run(filled), picked.clear(), showPicked());
  if (dataset.form) await dialogs.openForm(dataset.form, { who: dataset.who ?? [...picked].join(","), done });
  else if (dataset.event) await dialogs.openEvent(dataset.event);
  else if (dataset.show) await dialogs[dataset.show]();
  else if ("preview" in dataset) await dialogs.preview(words);
  else if ("read" in dataset) dialogs.show(words.join(" "), el("pre", { textContent: (await command(words)).text }));
  else await run(words);
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-pick], [data-words], [data-form], [data-event], [data-show]");
  if (target?.dataset.pick) {
    if (!picked.delete(target.dataset.pick)) picked.add(target.dataset.pick);
    showPicked();
  } else if (target && !(event.detail > 1 && target.dataset.words)) attempt(() => tap(target));
});

document.addEventListener("submit", (event) => {
  const { dice } = event.target.dataset, input = event.target.querySelector("input");
  if (!dice) return;
  event.preventDefault();
  attempt(async () => {
    const typed = input.value;
    input.value = "";
    await run([...JSON.parse(dice), `--roll=${typed}`]);
  });
});

const typed = document.querySelector("#typed"), line = typed.firstElementChild, completions = document.querySelector("#completions");
typed.onsubmit = (event) => {
  event.preventDefault();
  attempt(async () => {
    const sent = line.value;
    say((await command(sent)).text);
    if (line.value === sent) line.value = "";
    completions.replaceChildren();
  });
};
line.oninput = async () => {
  const before = line.value, found = before ? await ask(`complete?${new URLSearchParams({ line: before })}`).catch(() => []) : [];
  if (line.value !== before) return;
  completions.replaceChildren(...found.map(([text, replaces]) => el("button", { textContent: text, tabIndex: -1, onclick() {
    line.value = `${before.slice(0, before.length - replaces)}${text} `;
    line.focus();
    line.oninput();
  } })));
};
line.onkeydown = (event) => {
  if (event.key === "Escape") completions.replaceChildren();
  if (event.key !== "Tab" || event.shiftKey || !completions.firstChild) return;
  event.preventDefault();
  completions.firstChild.click();
};

const takesFiles = (event) => document.body.dataset.role === "gm" && event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => takesFiles(event) && event.preventDefault());
addEventListener("drop", (event) => {
  if (!takesFiles(event)) return;
  event.preventDefault();
  const files = [...event.dataTransfer.files];
  attempt(() => dialogs.upload(files));
});

document.querySelector("#history").href = `history/#token=${token}`;
follow();
