// Forms, events and seats, each in the one dialog. Everything from the server goes in as text.

import { ask, command, send } from "./server.js";

const dialog = document.querySelector("dialog"), answer = document.querySelector("#answer");
dialog.querySelector("header button").onclick = () => dialog.close();
answer.querySelector("button").onclick = () => (answer.hidden = true);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function say(text, isError = false) {
  Object.assign(answer, { hidden: false, className: isError ? "refused" : "" });
  answer.firstElementChild.textContent = text;
}

export function show(title, ...children) {
  dialog.querySelector("h2").textContent = title;
  dialog.lastElementChild.replaceChildren(...children.flat().filter(Boolean));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  [...dialog.querySelectorAll("input:required, input[data-usual]")].find((input) => !input.value && !input.dataset.quiet)?.focus();
}

// One thing at a time, so a double tap does it once. A refusal is shown where the reader is looking.
let busy = false;
export async function attempt(work) {
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  dialog.querySelector(".refused")?.remove();
  try {
    await work();
  } catch (error) {
    if (!dialog.open) return say(error.message, true);
    dialog.lastElementChild.append(el("p", { className: "refused", role: "alert", textContent: error.message }));
    dialog.querySelector(".refused").scrollIntoView({ block: "nearest" });
  } finally {
    busy = false;
    document.body.removeAttribute("aria-busy");
  }
}

const button = (textContent, work, className = "") =>
  el("button", { type: "button", textContent, className, onclick: () => attempt(work) });

export async function run(words) {
  const { text } = await command(words);
  dialog.close();
  say(text);
}

// A correction shows its ripple first. `undo` alone means the latest command, so it must still be the one shown.
export async function preview(words) {
  const look = async () => (await command([words[0], "--dry-run", ...words.slice(1)])).text;
  const text = await look();
  const confirm = async () => (words.length > 1 || (await look()) === text ? run(words) : preview(words));
  show("What would change", el("pre", { textContent: text }), button(`Confirm ${words[0]}`, confirm, "main"));
}

function control(field, number) {
  const input = el("input", { autocomplete: "off", autocapitalize: "none", required: Boolean(field.required) });
  if (field.flag) Object.assign(input, { type: "checkbox", checked: Boolean(field.value) });
  else input.value = field.value ?? "";
  if (field.usual) input.dataset.usual = "yes";
  const choices = field.choices && el("datalist", { id: `choices${number}` }, field.choices.map((value) => el("option", { value })));
  if (choices) input.setAttribute("list", choices.id);
  const name = el("span", { textContent: field.label }), help = field.help && el("small", { textContent: field.help });
  return { field, input, node: el("label", { className: field.flag ? "flag" : "" }, name, input, help, choices) };
}

function options(controls, keep = () => true) {
  return controls.filter(({ field }) => field.option && keep(field.option)).flatMap(({ field, input }) => {
    if (field.flag) return input.checked === Boolean(field.value) ? [] : [input.checked ? field.option : field.off];
    return input.value === (field.value ?? "") ? [] : [`${field.option}=${input.value}`];
  });
}

const typedArguments = (controls) => controls.filter(({ field, input }) => !field.option && input.value.trim()).map(({ input }) => input.value);

// `given` fills the first argument, and `done` takes the command's words.
export function showForm(form, { who = "", given = "", done = run } = {}) {
  const controls = form.fields.map(control), odds = el("pre"), title = form.words.join(" ");
  for (const { field, input } of controls) if (field.who) input.value = who;
  if (given) Object.assign(controls[0].input, { value: given, readOnly: true });
  const words = (start, keep) => [...start, ...options(controls, keep), "--", ...typedArguments(controls)];
  const nodes = (seldom) => controls.filter(({ field }) => Boolean(field.seldom) === seldom).map(({ node }) => node);
  const node = el("form", { className: "fields" }, nodes(false),
    nodes(true).length && el("details", {}, el("summary", { textContent: "More" }), nodes(true)),
    form.forecast && odds, el("button", { className: "main", textContent: title[0].toUpperCase() + title.slice(1) }));
  node.onsubmit = (event) => (event.preventDefault(), attempt(() => done(words(form.words))));
  // A shortcut takes those of the filled options that it does not have itself, such as whom a spell is on.
  const shortcuts = form.shortcuts.map(({ label, words: [first, ...rest] }) =>
    button(label, () => run([first, ...options(controls, (name) => !rest.some((word) => word.startsWith(name))), ...rest])));
  if (shortcuts.length) for (const { input } of controls) input.dataset.quiet = "yes";
  if (form.forecast) {
    let asked = 0;
    node.onchange = async () => {
      const turn = ++asked, body = JSON.stringify({ words: words([form.forecast[0]], (name) => form.forecast[1].includes(name)) });
      const { text } = await ask("command", { method: "POST", body }).catch(() => ({ text: "" }));
      if (turn === asked) odds.textContent = text;
    };
    node.onchange();
  }
  show(title, el("p", { className: "dim", textContent: form.help }), shortcuts.length && el("nav", { className: "shortcuts" }, shortcuts), node);
}

export async function openForm(path, how = {}) {
  showForm(await ask(`form?${new URLSearchParams({ command: path, who: how.who ?? "" })}`), how);
}

export async function openEvent(id) {
  const found = await ask(`event/${id}`), isGm = document.body.dataset.role === "gm";
  const sections = found.sections.flatMap(([heading, texts]) => [el("dt", { textContent: heading }), el("dd", { textContent: texts.join("\n") })]);
  const correct = (word) => button(word[0].toUpperCase() + word.slice(1), () => openForm(word, { given: id, done: preview }));
  show(`#${id} ${found.what}`, el("dl", {}, sections), el("nav", {},
    isGm && found.standing === "in force" && correct("undo"),
    isGm && found.standing === "undone" && correct("redo"),
    found.retime && correct("retime"),
    found.amend && button("Amend", () => showForm(found.amend, { done: preview })),
    isGm && found.disputed && button("Answer", () => openForm("dispute close", { given: id })),
    !isGm && button("Dispute", () => openForm("dispute open", { given: id }))));
}

export async function seats() {
  const then = async (words) => (await command(words), seats());
  const cards = (await ask("seats")).map(({ name, plays, url, qr }) => el("details", { className: "seat" },
    el("summary", { textContent: `${name}: ${plays.join(", ")}` }), el("img", { src: qr, alt: `${name}'s QR code` }),
    el("a", { href: url, target: "_blank", textContent: url }),
    el("nav", {}, button("New link", () => then(["seat", "link", "--", name])), button("Remove", () => then(["seat", "remove", "--", name])))));
  show("Seats", el("p", { className: "dim", textContent: "Show each player their own code." }), cards,
    button("Add a seat", () => openForm("seat add", { done: then }), "main"));
}

export async function upload(files, npc = false) {
  const said = [];
  for (const file of files) {
    const query = new URLSearchParams({ name: file.name, ...(npc ? { npc: "" } : {}) });
    said.push((await send(`sheet?${query}`, file)).text);
    say(said.join("\n"));
  }
  dialog.close();
}

export function sheets() {
  const npc = el("input", { type: "checkbox" }), file = el("input", { type: "file", multiple: true, ariaLabel: "Sheets" });
  file.onchange = () => attempt(() => upload([...file.files], npc.checked));
  show("Import sheets", el("div", { className: "fields" }, el("label", { className: "flag" }, el("span", { textContent: "as NPCs" }), npc), file),
    el("p", { className: "dim", textContent: "A file can also be dropped anywhere on the page." }));
}

export function begin(systems) {
  const name = el("input", { required: true }), start = el("input", { placeholder: "1923-10-31 20:00, or none" });
  const system = el("select", {}, systems.map((textContent) => el("option", { textContent })));
  const labelled = (textContent, input) => el("label", {}, el("span", { textContent }), input);
  const form = el("form", { className: "fields" }, labelled("name", name), labelled("system", system),
    labelled("start", start), el("button", { className: "main", textContent: "Start the campaign" }));
  form.onsubmit = (event) => (event.preventDefault(), attempt(async () => {
    await ask("campaign", { method: "POST", body: JSON.stringify({ name: name.value, system: system.value, start: start.value }) });
    location.reload();
  }));
  dialog.onclose = () => dialog.showModal();
  show("There is no campaign yet", form);
}
