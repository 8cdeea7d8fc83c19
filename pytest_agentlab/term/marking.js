// Saves each edit at once, says so if that fails, and moves through the class by keyboard.
const page = document.getElementById("marking").dataset;
const fields = [...document.querySelectorAll("[data-column]")];
const state = document.getElementById("state");
const unsaved = () => fields.filter((field) => field.value.trim() !== field.dataset.was);
let queue = Promise.resolve();

function say(text, kind) {
  state.textContent = text;
  state.className = kind;
}

async function post(edit) {
  const body = JSON.stringify({ student: page.student, attempt: page.attempt, ...edit });
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch("save", { method: "POST", headers, body });
  if (!reply.ok) throw { status: reply.status, text: await reply.text() };
  const row = await reply.json();
  document.getElementById("score").textContent = row.score ?? "no score";
  document.getElementById("reason").textContent = row.reason;
}

async function save(field) {
  const value = field.value.trim();
  if (value === field.dataset.was) return;
  try {
    await post({ ...field.dataset, value });
    field.dataset.was = value;
    field.removeAttribute("aria-invalid");
    if (field.dataset.column === "score" && !value) clearReason();
    if (!unsaved().length) say("Saved", "passed");
  } catch (error) {
    field.setAttribute("aria-invalid", "true");
    if (error.status === 409) {
      field.dataset.was = error.text;
      field.dataset.conflict = "yes";
      say(`Not saved: someone else has changed this to "${error.text}". Edit it again to keep yours.`, "failed");
    } else {
      say(`Not saved: ${error.text ?? "agentlab mark is not running. Copy your text."}`, "failed");
    }
  }
}

function clearReason() {
  const reason = fields.find((field) => field.dataset.column === "reason");
  reason.value = reason.dataset.was = "";
}

const saveInTurn = (field) => (queue = queue.then(() => field.dataset.conflict || save(field)));

for (const field of fields) {
  let timer;
  field.addEventListener("input", () => {
    delete field.dataset.conflict;
    say("Saving...", "soft");
    clearTimeout(timer);
    timer = setTimeout(() => saveInTurn(field), 600);
  });
  field.addEventListener("change", () => saveInTurn(field));
}

document.getElementById("confirm")?.addEventListener("click", (event) => {
  queue = queue
    .then(() => post({ confirm: true }))
    .then(() => (event.target.remove(), say("Confirmed", "passed")))
    .catch((error) => say(`Not confirmed: ${error.text ?? "agentlab mark is not running."}`, "failed"));
});

addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());

addEventListener("keydown", async (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  if (fields.includes(event.target) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "m") return event.preventDefault(), fields[0].focus();
  await queue;
  document.querySelector(`[data-key="${CSS.escape(event.key)}"]`)?.click();
});
