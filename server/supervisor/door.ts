// A presence's port. While the presence sleeps, connections are accepted here and left unread. Once it is awake it
// accepts for itself, and we keep only a spare copy of the socket. So the port never closes: between the presence's
// last accept and our next, even after a `kill -9`, connections wait in the system's backlog.
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { BorError } from "../platform/errors.ts";
import { listening } from "../presence/port.ts";
import type { Listener } from "./messages.ts";

const MAX_WAITING = 1024;
/** How long a refused client may go on sending, so that it gets to read the refusal. */
const DRAIN_MS = 5000;

export class Door {
  readonly #onKnock: () => void;
  readonly #waiting = new Set<Socket>();
  #server: Server | undefined;
  #spare: Listener | undefined;

  constructor(onKnock: () => void) {
    this.#onKnock = onKnock;
  }

  get isOpen(): boolean {
    return this.#server !== undefined || this.#spare !== undefined;
  }

  get hasVisitors(): boolean {
    return this.#waiting.size > 0;
  }

  /** Sending the `Server` would have the presence accept before it has booted, and lose those if the boot fails. */
  get listener(): Listener {
    return (this.#server as Server & { _handle: Listener })._handle;
  }

  /** Gives the port that was bound. */
  async open(host: string, port: number): Promise<number> {
    const server = this.#newServer();
    await listening(server.listen(port, host));
    this.#server = server;
    return (server.address() as AddressInfo).port;
  }

  /** Stops accepting, and gives the connections that waited. */
  handOver(spare: Listener): Socket[] {
    this.#server?.close();
    this.#server = undefined;
    this.#spare = spare;
    return this.#takeWaiting();
  }

  takeBack(): void {
    if (this.#spare) this.#server = this.#newServer().listen(this.#spare);
    this.#spare = undefined;
  }

  refuseVisitors(message: string): void {
    for (const socket of this.#takeWaiting()) refuse(socket, message);
  }

  close(): void {
    this.refuseVisitors("This presence was stopped.");
    this.#server?.close();
    this.#spare?.close();
    this.#server = undefined;
    this.#spare = undefined;
  }

  #takeWaiting(): Socket[] {
    const sockets = [...this.#waiting];
    this.#waiting.clear();
    return sockets;
  }

  #newServer(): Server {
    const server = createServer({ pauseOnConnect: true }, (socket) => {
      socket.on("error", () => socket.destroy());
      if (this.#waiting.size >= MAX_WAITING)
        return refuse(socket, `${MAX_WAITING} connections already wait for this presence to wake. Try again.`);
      this.#waiting.add(socket);
      this.#onKnock();
    });
    // An accept that fails, as when descriptors run out, costs one connection and not the supervisor.
    return server.on("error", () => undefined);
  }
}

function refuse(socket: Socket, message: string): void {
  const body = JSON.stringify({ error: new BorError("unavailable", message) });
  const headers = `content-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\nconnection: close`;
  socket.resume().end(`HTTP/1.1 503 Service Unavailable\r\n${headers}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), DRAIN_MS).unref();
}
