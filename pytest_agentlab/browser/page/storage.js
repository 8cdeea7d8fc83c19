// What the browser keeps. Keys start with the site's path, since sites may share a host.

export class Store {
  constructor(root, onFailure = () => {}) {
    this.prefix = `agentlab:${new URL(root, location).pathname}:`;
    this.onFailure = onFailure;
  }

  get(key) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + key));
    } catch {
      return null;
    }
  }

  /** Returns whether it was stored. */
  set(key, value) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
      return true;
    } catch {
      this.onFailure();
      return false;
    }
  }

  /** `listener` hears what another tab stores under `key`. */
  watch(key, listener) {
    addEventListener("storage", (event) => {
      if (event.key === this.prefix + key && event.newValue) listener(JSON.parse(event.newValue));
    });
    // A page that the Back button brings out of the browser's cache has heard nothing meanwhile.
    addEventListener("pageshow", (event) => event.persisted && this.get(key) && listener(this.get(key)));
  }
}
