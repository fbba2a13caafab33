import { connect } from "node:net";
import { onCleanup } from "./cleanup.ts";
import { startServer } from "./server.ts";

/**
 * An HTTP proxy on loopback. `route` takes a tunnel's `host:port`, and gives the loopback `port` that it leads to or a
 * `status` to refuse with. `tunnels` lists each target, and `logins` its login. `handler` answers plain requests.
 */
export async function startProxy(route, handler) {
  const proxy = { ...(await startServer(handler)), tunnels: [], logins: [] };
  proxy.server.on("connect", ({ url, headers }, client) => {
    proxy.tunnels.push(url);
    proxy.logins.push(atob(headers["proxy-authorization"]?.slice(6) ?? ""));
    client.on("error", () => client.destroy());
    onCleanup(() => client.destroy());
    const { port, status } = route(url);
    if (status) return client.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    const remote = connect(port, "127.0.0.1").on("error", () => client.destroy());
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.on("close", () => remote.destroy());
    client.pipe(remote).pipe(client);
  });
  return proxy;
}
