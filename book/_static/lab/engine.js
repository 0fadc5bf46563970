// The page's side of the worker: one run at a time, and the latest request wins.

const PATIENCE_MS = 1500; // Python that ignores an interrupt for this long is replaced

export class Engine {
  #worker;
  #idle;
  #running; // the run in the worker: {ticket, listen}
  #waiting;
  #deadline;

  constructor(runtime) {
    this.runtime = runtime;
  }

  /** Whether Python is still on its way. */
  get loading() {
    return !this.#idle && !this.#running;
  }

  /** Start a run in place of any other. `listen` hears news, detail, print, crash and idle. */
  run(query, code, listen) {
    this.#interrupt();
    this.#waiting = { query, code, listen };
    if (!this.#worker) this.#boot();
    this.#next();
  }

  /** Stop the run, or else the loading, so that a download that has stalled can start afresh. */
  stop() {
    if (this.loading) this.#discard();
    this.#interrupt();
  }

  #interrupt() {
    this.#waiting = null;
    if (!this.#running?.listen) return;
    this.#running.listen = null;
    URL.revokeObjectURL(this.#running.ticket);
    this.#deadline = setTimeout(() => this.#boot(), PATIENCE_MS);
  }

  #boot() {
    this.#discard();
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#hear(data);
    this.#worker.onerror = (event) =>
      this.#hear({ crash: event.message ?? "the worker did not load" });
    this.#worker.postMessage({ runtime: this.runtime });
  }

  #discard() {
    clearTimeout(this.#deadline);
    this.#worker?.terminate();
    this.#worker = this.#running = null;
    this.#idle = false;
  }

  #hear(message) {
    const run = this.#running;
    if (message.crash && run && !run.listen) return this.#boot(); // nobody wanted that run
    if (message.crash) {
      const { listen } = run ?? this.#waiting ?? {};
      this.#discard();
      return listen?.({ crash: `Python ${run ? "stopped" : "did not load"} (${message.crash})` });
    }
    run?.listen?.(message);
    if (!message.idle) return;
    clearTimeout(this.#deadline);
    if (run) URL.revokeObjectURL(run.ticket);
    this.#running = null;
    this.#idle = true;
    this.#next();
  }

  #next() {
    if (!this.#idle || !this.#waiting) return;
    const { query, code, listen } = this.#waiting;
    const ticket = URL.createObjectURL(new Blob(["go on"]));
    this.#running = { ticket, listen };
    this.#waiting = null;
    this.#idle = false;
    this.#worker.postMessage({ query, code, ticket });
  }
}
