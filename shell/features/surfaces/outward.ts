// Carries out the bridge calls that leave a surface. Only the route is chosen here; the server judges the rest.
import { isObject, type JsonObject, own } from "../../../common/json-value.ts";
import type { ErrorBody } from "../../../server/platform/errors.ts";
import type { SessionHost } from "../../../surfaces/host/session.ts";
import type { OutwardMethod } from "../../../surfaces/protocol.ts";
import { ApiError } from "../../link/api.ts";
import { readFrames } from "../../link/sse.ts";
import type { SurfaceClient } from "./client.ts";
import { inSlot } from "./connection-slots.ts";
import { offerLink } from "./offers.ts";

type Handler = (input: unknown, onText: (delta: string) => void) => Promise<unknown>;

const invalid = (message: string): ApiError => new ApiError({ code: "invalid", message });
const fieldsOf = (input: unknown): JsonObject => (isObject(input) ? input : {});

/** A name that goes into a path, where it must not be able to lead to another route. */
function pathPart(value: unknown, what: string): string {
  if (typeof value === "string" && /^[\w-]{1,80}$/.test(value)) return value;
  throw invalid(`That is not the id of a ${what}.`);
}

/** `signal` ends the calls when their page is gone. */
export function outwardCalls(client: SurfaceClient, signal: AbortSignal): SessionHost["perform"] {
  const files = `/api/surfaces/${client.id}/files`;
  const post = (path: string, body: unknown): Promise<unknown> =>
    inSlot(() => client.json("POST", path, { body: body ?? {}, signal }), signal);

  const handlers: Record<OutwardMethod, Handler> = {
    askAI: (body, onText) =>
      inSlot(
        async () => await readAnswer(await client.request("POST", "/api/surface-llm?stream", { body, signal }), onText),
        signal,
      ),
    webSearch: (input) => post("/api/surface-search", input),
    webFetch: (input) => post("/api/surface-fetch", input),
    generateImage: (input) => post("/api/surface-image-gen", input),
    notify: (input) => post("/api/notifications", input),
    schedule: (input) => post("/api/cron", input),
    call: (input) => post("/api/surface-call", input),
    listen: (input) => post("/api/surface-listen", input),
    launch: (input) => post(`/api/surfaces/${pathPart(fieldsOf(input).id, "surface")}/launch`, {}),
    async saveFile(body) {
      if (!(body instanceof Blob)) throw invalid("bor.saveFile takes a Blob or a File.");
      return await client.json("POST", files, { body });
    },
    async readFile(input) {
      const response = await client.request("GET", `${files}/${pathPart(fieldsOf(input).fileId, "file")}`, { signal });
      return new Blob([await response.blob()], { type: response.headers.get("x-stored-type") ?? "" });
    },
    openLink: (input) => offerLink(fieldsOf(input).url),
  };

  return async (method, input, onText) => {
    const handler = own<Handler>(handlers, method);
    if (!handler) throw invalid("The bridge has no such method.");
    return await handler(input, onText);
  };
}

async function readAnswer(response: Response, onText: (delta: string) => void): Promise<unknown> {
  for await (const frames of readFrames(response)) {
    for (const { event, data } of frames) {
      const { delta, answer, error } = JSON.parse(data) as { delta: string; answer: unknown; error: ErrorBody };
      if (event === "done") return answer;
      if (event === "error") throw new ApiError(error);
      onText(delta);
    }
  }
  throw new ApiError({ code: "unavailable", message: "The connection ended before the answer did." });
}
