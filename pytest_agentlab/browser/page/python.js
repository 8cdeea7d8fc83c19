// The Web Worker: it starts Pyodide on the files that the page sends, and passes requests to a Desk.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import lock from "pyodide/pyodide-lock.json";

const SIGINT = 2;
const AGAIN = 5; // ms between two interrupts, so that the handler is not interrupted itself
const OUTPUT_KEPT = 20000;
const LONGEST_GAP = 250; // ms: more than this between two looks is a sleeping laptop, not our code

let desk;
let output = "";
let streaming = false;
let timeLeft = Infinity;
let lastLook = 0;

// Python reads this every few instructions, also inside a regular expression. A getter does the
// work of a SharedArrayBuffer, which would need special headers from the server.
const interrupts = {
  get 0() {
    const now = performance.now();
    timeLeft -= Math.min(now - lastLook, LONGEST_GAP);
    lastLook = now;
    if (timeLeft > 0) return 0;
    timeLeft = AGAIN;
    return SIGINT;
  },
  set 0(_) {},
};

const page = {
  begin(step, seconds) {
    timeLeft = step ? seconds * 1000 : Infinity;
    lastLook = performance.now();
    postMessage({ step, seconds });
  },
  printed() {
    const text = output;
    output = "";
    return text.slice(-OUTPUT_KEPT);
  },
};

const decoder = new TextDecoder();
function write(bytes) {
  const text = decoder.decode(bytes, { stream: true });
  output += text;
  if (streaming && output.length < OUTPUT_KEPT) postMessage({ text });
  if (output.length > 10 * OUTPUT_KEPT) output = output.slice(-OUTPUT_KEPT);
  return bytes.length;
}

async function start({ files, lab, indexURL }) {
  // Pyodide gets its files from the page's memory, so a restart needs no network.
  self.fetch = async (url) => {
    const name = String(url).split("/").pop();
    const type = name.endsWith(".wasm") ? "application/wasm" : "application/zip";
    return new Response(files[name], { headers: { "Content-Type": type } });
  };
  const pyodide = await loadPyodide({
    indexURL,
    createPyodideModule,
    lockFileContents: { info: lock.info, packages: {} },
    env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" },
  });
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });
  pyodide.setStdin({ stdin: () => null });
  pyodide.unpackArchive(await files["course.tar"].arrayBuffer(), "tar", { extractDir: "/" });
  pyodide.runPython("import sys; sys.path += ['/course', '/libraries']");
  pyodide.pyimport("pytest_agentlab.browser.runtime").adapt();
  desk = pyodide.pyimport("pytest_agentlab.browser.desk").Desk(`/course/labs/${lab}`, page);
  pyodide.setInterruptBuffer(interrupts);
  return {};
}

onmessage = async ({ data: { name, given } }) => {
  try {
    streaming = name === "demo";
    output = "";
    const reply = name === "start" ? await start(given) : JSON.parse(desk.ask(name, JSON.stringify(given)));
    postMessage({ reply });
  } catch (error) {
    console.error(error);
    postMessage({ crash: String(error?.message ?? error) });
  }
};
