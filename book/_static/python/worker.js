// Runs Python off the page's thread, so that the page can end an endless loop.
import { loadPyodide } from "./pyodide.mjs";

const fail = (error) => postMessage({ failure: String(error) });

// Pyodide only logs a failure to fetch or compile its WebAssembly, and then waits for ever.
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = (...parts) => instantiateStreaming(...parts).catch(fail);

async function download(name) {
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.arrayBuffer();
}

async function start() {
  const [pyodide, ...archives] = await Promise.all([
    loadPyodide({ stdin: () => null }),
    download("numpy.zip"),
    download("library.zip"),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  return pyodide.pyimport("page_runner").run;
}

const runner = start();

self.onmessage = async ({ data: code }) => {
  try {
    const run = await runner;
    postMessage({ started: true });
    const outcome = run(code, (text) => postMessage({ text }));
    postMessage({ outcome: outcome.toJs({ dict_converter: Object.fromEntries }) });
    outcome.destroy();
  } catch (error) {
    fail(error);
  }
};
