import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { onCleanup } from "./cleanup.ts";

/** A loopback HTTP server that lasts for the test. `hits` lists the path of each request. With a `certificate` it speaks https. */
export async function startServer(handler = (_request, response) => response.end("ok"), { certificate } = {}) {
  const hits = [];
  const server = (certificate ? createSecureServer(certificate) : createServer()).on("request", (request, response) => {
    hits.push(request.url);
    void handler(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onCleanup(close);
  const { port } = server.address();
  return {
    server,
    port,
    host: `127.0.0.1:${port}`,
    url: `${certificate ? "https" : "http"}://127.0.0.1:${port}`,
    hits,
    close,
  };
}
