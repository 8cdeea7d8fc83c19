// A lab's page: what its buttons do, and what its panel shows.
import { Grader, Python, download } from "./runtime.js";
import { Store } from "./storage.js";
import { Work } from "./work.js";

const LONGEST_DEMO = 60000; // ms
const LARGEST_FILE = 20 << 20; // bytes

const $ = (selector) => document.querySelector(selector);
const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const { root, lab, stubs, runtime, words } = JSON.parse($("#settings").textContent);
const panel = $("#panel");
const store = new Store(root, () => ($("#not-stored").hidden = false));
const work = new Work(Object.fromEntries(stubs), store, lab, $("#editor"), markStale);
let task = $("[data-task]").dataset.task; // the one that is selected; "" is the whole lab
let result = null; // of the last check
let checked = ""; // the files that it was of
let demo = null;

const files = download(root, runtime, (share) => ($("#loading progress").value = 0.7 * share));
const grader = files.then((loaded) => new Grader(loaded, lab));
const ask = async (name, given) => (await grader).ask(name, given);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function tell(...lines) {
  $("#notice span").textContent = lines.join("\n");
  $("#notice").hidden = false;
}

function showInPanel(...children) {
  demo?.end("stopped");
  panel.replaceChildren(...children);
  panel.scrollTop = 0;
}

function showFile(name) {
  for (const tab of all("[data-tab]")) tab.ariaPressed = tab.dataset.tab === name;
  return work.show(name);
}

function markStale() {
  $("#stale").hidden = !result || JSON.stringify(work.files) === checked;
}

/** Turn each "retry.py, line 12" in a card into a button. */
function linkLines(card) {
  const names = Object.keys(work.files).map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const place = new RegExp(`(?<![\\w/])(${names.join("|")})[,，]?[^\\d\\n.:]{1,10}(\\d+)`);
  const texts = document.createTreeWalker(card, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const found = place.exec(texts.currentNode.data);
    if (!found) continue;
    const text = texts.currentNode.splitText(found.index);
    text.splitText(found[0].length);
    const link = element("button", "link", found[0]);
    link.onclick = () => {
      const editor = showFile(found[1]);
      editor.goTo(Number(found[2]));
      editor.view.focus();
    };
    text.replaceWith(link);
    texts.currentNode = link.firstChild;
  }
}

const hintsOfTask = () => all("template[data-hint]").filter((hint) => hint.dataset.hint === task);
const hintsSeen = { ...store.get(`${lab} hints`) };

function showTask() {
  const card = element("div", "card", words.notChecked);
  if (result) card.innerHTML = result.tasks[task]?.card ?? result.card;
  linkLines(card);
  const hints = hintsOfTask();
  const seen = hints.slice(0, hintsSeen[task] ?? 0);
  showInPanel(card, ...seen.map((hint) => element("div", "hint", hint.content.cloneNode(true))));
  $("#hint").disabled = seen.length === hints.length;
  for (const chip of all("[data-task]")) chip.ariaPressed = chip.dataset.task === task;
  $("#score").ariaPressed = task === "";
}

function select(name, moveEditor) {
  task = name;
  showTask();
  all("[data-section]").find((heading) => heading.dataset.section === name)?.scrollIntoView();
  const place = moveEditor && work.find(name);
  if (place) showFile(place[0]).goTo(place[1], "start");
}

function showProgress({ score, tasks }) {
  $("#score b").textContent = score;
  for (const chip of all("[data-task]")) {
    const { status = "", word = "" } = tasks[chip.dataset.task] ?? {};
    chip.dataset.status = status;
    chip.querySelector("small").textContent = word;
  }
}

/** Run `action` when the button is pressed, and show a fault of ours as ours. */
function onPress(button, action) {
  button.onclick = async () => {
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      tell(words.broken, error.message.slice(-500));
    } finally {
      button.ariaBusy = "false";
    }
  };
}

onPress($("#check"), async () => {
  const sent = work.files;
  const reply = await ask("check", { files: sent, lost: {} });
  if (reply.problem) return tell(reply.problem);
  const before = result?.tasks[task]?.status;
  [result, checked] = [reply, JSON.stringify(sent)];
  const tasks = Object.entries(reply.tasks).map(([id, { status, word }]) => [id, { status, word }]);
  store.set(`${lab} progress`, { score: reply.score, tasks: Object.fromEntries(tasks) });
  showProgress(reply);
  markStale();
  // Stay on a task that fails or has just been solved. Otherwise go to where the work is.
  const status = reply.tasks[task]?.status;
  const isSolved = status === "passed" && before && before !== status;
  if (!reply.next) task = "";
  else if (!(status === "failed" || isSolved || reply.next === task)) return select(reply.next, false);
  showTask();
});

$("#hint").onclick = () => {
  hintsSeen[task] = (hintsSeen[task] ?? 0) + 1;
  store.set(`${lab} hints`, hintsSeen);
  showTask();
  panel.lastChild.scrollIntoView({ block: "nearest" });
  if ($("#hint").disabled) panel.focus();
};

if ($("#pictures")) {
  onPress($("#pictures"), async () => {
    const figures = [];
    for (const template of all("template[data-picture]")) {
      const reply = await ask("picture", { name: template.dataset.picture, files: work.files, lost: {} });
      const shown = reply.svg ? new Image() : element("p", "soft", `${words.noPicture} ${reply.problem}`);
      if (reply.svg) shown.src = `data:image/svg+xml,${encodeURIComponent(reply.svg)}`;
      shown.alt = template.content.textContent.trim();
      figures.push(element("figure", "", template.content.cloneNode(true), shown));
    }
    $("#gallery div").replaceChildren(...figures);
    $("#gallery").showModal();
  });
}

if ($("#demo")) {
  onPress($("#demo"), async () => {
    const output = element("pre", "output");
    const python = new Python(await files, lab, (text) => output.append(text));
    showInPanel(output);
    demo = python;
    const timer = setTimeout(() => python.end("time"), LONGEST_DEMO);
    try {
      output.append((await python.ask("demo", { files: work.files })).problem ?? "");
    } catch {
      output.append(`\n${words.demoStopped}`);
    }
    clearTimeout(timer);
    python.end("over");
  });
}

$("#download").onclick = () => {
  for (const [name, text] of Object.entries(work.files)) {
    const href = URL.createObjectURL(new Blob([text], { type: "text/x-python" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
  }
};

$("#open").onclick = () => $("#file").click();
$("#file").onchange = async ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  if (file.size > LARGEST_FILE) return tell(words.tooLarge);
  const url = await new Promise((resolve) => {
    Object.assign(new FileReader(), { onload: (event) => resolve(event.target.result) }).readAsDataURL(file);
  });
  target.value = "";
  const reply = await ask("read", { name: file.name, content: url.split(",")[1] ?? "" });
  if (reply.problem) return tell(reply.problem);
  const name = file.name in work.files ? file.name : work.main;
  if (work.files[name] !== work.stubs[name] && !confirm(words.replace)) return;
  showFile(name).text = reply.text;
  if (reply.notes.length) tell(...reply.notes);
};

$("#reset").onclick = () => {
  if (!confirm(words.reset)) return;
  work.begunFrom[work.shown] = work.stubs[work.shown];
  work.editors[work.shown].text = work.stubs[work.shown];
};

$("#notice button").onclick = () => ($("#notice").hidden = true);
$("#score").onclick = () => select("", false);
for (const chip of all("[data-task]")) chip.onclick = () => select(chip.dataset.task, true);
for (const tab of all("[data-tab]")) tab.onclick = () => showFile(tab.dataset.tab);
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && ["Enter", "s"].includes(event.key)) {
    event.preventDefault();
    $("#check").click();
  }
});

async function warmUp() {
  try {
    await files;
    $("#loading progress").removeAttribute("value");
    for await (const reply of work.update(await grader)) {
      tell(...(reply.problem ? [words.notUpdated, reply.problem] : [words.updated, ...reply.notes]));
    }
    const { problem } = await ask("warm_up", {});
    if (problem) tell(words.broken, problem);
  } catch (error) {
    tell(location.protocol === "file:" ? words.noServer : words.notLoaded, error.message.slice(-500));
  }
  $("#loading").hidden = true;
}

showFile(work.main);
showProgress(store.get(`${lab} progress`) ?? { score: 0, tasks: {} });
task = all("[data-task]").find((chip) => chip.dataset.status !== "passed")?.dataset.task ?? "";
const place = work.find(task);
if (place) showFile(place[0]).goTo(place[1], "start");
showTask();
store.set("tried", true);
warmUp();
