// The course's page: each lab's last score in this browser.
import { Store } from "./storage.js";

const store = new Store("./");

for (const row of document.querySelectorAll("[data-lab]")) {
  const key = `${row.dataset.lab} progress`;
  const show = ({ score }) => {
    row.querySelector("progress").value = score;
    row.querySelector("b").textContent = score;
  };
  show(store.get(key) ?? { score: 0 });
  store.watch(key, show);
}
