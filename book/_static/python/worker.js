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

// For data that running code asks for: it cannot wait for a promise. Undefined on failure.
function downloadNow(name) {
  const request = new XMLHttpRequest();
  request.open("GET", name, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? request.response : undefined;
}

async function start() {
  const [pyodide, ...archives] = await Promise.all([
    loadPyodide({ stdin: () => null }),
    download("numpy.zip"),
    download("library.zip"),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  const runner = pyodide.pyimport("page_runner");
  runner.download_with(downloadNow);
  postMessage({ loaded: true });
  return (code, earlier) =>
    runner.run(code, (kind, content) => postMessage({ kind, content }), earlier);
}

const started = start();
started.catch(fail);

self.onmessage = async ({ data: { code, earlier } }) => {
  try {
    const outcome = (await started)(code, earlier);
    postMessage({ outcome: outcome.toJs({ dict_converter: Object.fromEntries }) });
    outcome.destroy();
  } catch (error) {
    fail(error);
  }
};
