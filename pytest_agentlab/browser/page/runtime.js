// The page's side of Python: downloading it, asking it, and replacing it when it is lost.

const TICK = 250; // ms
const GRACE = 4; // seconds for a late step to end by itself, on top of twice its limit

/** Returns each file as a Blob. `progress` hears the share that has arrived. */
export async function download(root, listing, progress) {
  const total = Object.values(listing).reduce((sum, file) => sum + file.size, 0);
  let arrived = 0;
  const counter = () =>
    new TransformStream({
      transform(chunk, next) {
        progress((arrived += chunk.length) / total);
        next.enqueue(chunk);
      },
    });
  const one = async ([name, { path }]) => {
    const response = await fetch(root + path);
    if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
    const body = response.body.pipeThrough(counter()).pipeThrough(new DecompressionStream("gzip"));
    return [name, await new Response(body).blob()];
  };
  return Object.fromEntries(await Promise.all(Object.entries(listing).map(one)));
}

class Lost extends Error {
  constructor(step, cause, detail) {
    super(detail);
    Object.assign(this, { step, cause });
  }
}

/** One Web Worker, which takes one request at a time. */
export class Python {
  constructor(files, lab, onText = () => {}) {
    const script = new Blob([files["python.js"]], { type: "text/javascript" });
    this.worker = new Worker(URL.createObjectURL(script), { type: "module" });
    this.onText = onText;
    this.started = this.send("start", { files, lab, indexURL: new URL(".", location).href });
  }

  async ask(name, given) {
    await this.started;
    return this.send(name, given);
  }

  send(name, given) {
    let step = "";
    let ticksLeft = Infinity; // ticks and not the time, which also passes while a laptop sleeps
    let timer;
    return new Promise((resolve, reject) => {
      this.lose = (cause, detail) => reject(new Lost(step, cause, detail));
      timer = setInterval(() => --ticksLeft < 0 && this.end("time"), TICK);
      this.worker.onerror = (event) => this.end("died", event.message);
      this.worker.onmessage = ({ data }) => {
        if ("reply" in data) resolve(data.reply);
        if ("text" in data) this.onText(data.text);
        if ("crash" in data) this.end("died", data.crash);
        if ("step" in data) {
          step = data.step;
          ticksLeft = ((2 * data.seconds + GRACE) * 1000) / TICK;
        }
      };
      this.worker.postMessage({ name, given });
    }).finally(() => clearInterval(timer));
  }

  end(cause, detail = cause) {
    this.worker.terminate();
    this.lose(cause, detail);
  }
}

/** A warm Python for one lab. Requests wait their turn. */
export class Grader {
  constructor(files, lab) {
    Object.assign(this, { files, lab, queue: Promise.resolve() });
  }

  ask(name, given) {
    const reply = this.queue.then(() => this.persist(name, given));
    this.queue = reply.catch(() => {});
    return reply;
  }

  /** Whenever a step costs us the Python, ask a new one, and tell it to fail that step untried. */
  async persist(name, given) {
    for (;;) {
      this.python ??= new Python(this.files, this.lab);
      try {
        return await this.python.ask(name, given);
      } catch (error) {
        this.python = null;
        if (!error.step || !given.lost || error.step in given.lost) throw error;
        given.lost[error.step] = error.cause;
      }
    }
  }
}
