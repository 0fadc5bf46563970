// Python, off the page's thread. It passes on what topk_cli.lab.comparison.news yields.

const MAX_PRINTED = 1500; // characters of the reader's output, in one run
const CHECK_EVERY_MS = 150;

let python, news;
let printed = 0;

// A busy worker cannot read messages, and shared memory needs headers that a static host does not
// send. So each run comes with a blob address, which the page revokes to stop it. Pyodide polls
// this "buffer" as Python runs, and raises KeyboardInterrupt when it reads SIGINT.
const interrupts = {
  ticket: null,
  checked: 0,
  get 0() {
    if (!this.ticket || performance.now() - this.checked < CHECK_EVERY_MS) return 0;
    this.checked = performance.now();
    if (isLive(this.ticket)) return 0;
    this.ticket = null;
    return 2;
  },
  set 0(_) {},
};

function isLive(address) {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", address, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave ${response.status}`);
  return response.arrayBuffer();
}

// Pyodide only logs a failure to fetch or compile its wasm file, and then waits for ever.
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = (...given) => instantiate(...given).catch(crash);

function crash(error) {
  const message = String(error?.message ?? error);
  postMessage({ crash: message.trim().split("\n").pop() });
}

function print(text) {
  if (text.startsWith("\r")) return postMessage({ detail: text.trim() }); // the library's progress
  if (printed < MAX_PRINTED) postMessage({ print: text.slice(0, MAX_PRINTED - printed) });
  printed += text.length;
}

async function load(runtime) {
  const start = ({ loadPyodide }) => loadPyodide();
  let numpy, library;
  [python, numpy, library] = await Promise.all([
    import(`./${runtime.pyodide}`).then(start),
    download(runtime.numpy),
    download(runtime.topk_lib),
  ]);
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  for (const archive of [numpy, library]) python.unpackArchive(archive, "zip", { extractDir });
  python.setStdin({ error: true });
  news = python.runPython(`
    import io, json, sys
    from topk_cli.lab.comparison import news

    def tell(query, code, send, show):
        sys.stdout = sys.stderr = io.TextIOBase()  # unbuffered, so nothing waits for the next run
        sys.stdout.write = show
        for item in news(query, code):
            send(json.dumps(item))
    tell
  `);
  python.setInterruptBuffer(interrupts);
}

function run({ query, code, ticket }) {
  printed = 0;
  interrupts.ticket = isLive(ticket) ? ticket : null;
  try {
    news(query, code, (text) => postMessage({ news: JSON.parse(text) }), print);
  } catch (error) {
    if (error.type !== "KeyboardInterrupt") throw error;
  } finally {
    interrupts.ticket = null;
  }
}

// Whatever else fails, in loading or in a run, ends up here.
onunhandledrejection = (event) => {
  event.preventDefault();
  crash(event.reason);
};

onmessage = async ({ data }) => {
  await (data.runtime ? load(data.runtime) : run(data));
  postMessage({ idle: true });
};
