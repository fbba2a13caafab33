// The routes that answer with a turn's events. The turn goes on when the connection does not.
import type { ServerResponse } from "node:http";
import type { NumberedEvent } from "../../agent/events.ts";
import type { Mail, Turn } from "../../agent/types.ts";
import { s } from "../../bus/schema.ts";
import { parse } from "../../bus/schema-check.ts";
import type { Host } from "../../extensions/host.ts";
import type { Exchange, Route } from "../../http/router.ts";
import { openSse, sseFrame } from "../../http/sse.ts";
import { BorError } from "../../platform/errors.ts";
import { mergePatch } from "../../platform/json.ts";
import type { Log } from "../../platform/log.ts";

const chatBody = s.object({
  message: s.string(),
  chatId: s.optional(s.string()),
  actor: s.optional(s.string()),
  attachments: s.optional(s.array(s.string(), { maxItems: 20 })),
  model: s.optional(s.string({ minLength: 1 })),
  agent: s.optional(s.string()),
  replaces: s.optional(s.string()),
  typed: s.optional(s.string()),
  allow: s.optional(s.array(s.string())),
  unattended: s.optional(s.boolean()),
});

const resendBody = s.partial({ model: s.string({ minLength: 1 }) });

const FROM_OWNER = { from: "client@api", byOwner: true, attendance: "present" } as const;

export function turnRoutes({ harness, log }: Host): Route[] {
  const resending = () => import("./resend.ts");
  const answer = async (
    response: ServerResponse,
    mail: Omit<Mail, keyof typeof FROM_OWNER> & Partial<Mail>,
  ): Promise<void> => stream(await harness.post({ ...FROM_OWNER, ...mail }), response, { log });
  async function resend(what: "lastRequest" | "continuation", { params, json, response }: Exchange): Promise<void> {
    const { model } = parse(resendBody, await json(), "The request body");
    await answer(response, { ...(await (await resending())[what](harness, params.id ?? "")), model });
  }
  return [
    {
      spec: "POST /api/chat",
      async handle({ json, response }) {
        // Merging drops the fields that are null, as a client's `chatId` is before its first message.
        const {
          message: text,
          allow: allowed,
          unattended,
          ...fields
        } = parse(chatBody, mergePatch({}, await json()), "The request body");
        if (text.trim() === "" && !fields.attachments?.length)
          throw new BorError("invalid", '"message" must not be empty.');
        const earlier = fields.replaces === undefined ? undefined : await (await resending()).replaced(harness, fields);
        await answer(response, {
          actor: earlier?.actor,
          ...fields,
          text,
          allowed,
          attendance: unattended ? "nobody" : "present",
        });
      },
    },
    { spec: "POST /api/chats/:id/regenerate", handle: (exchange) => resend("lastRequest", exchange) },
    { spec: "POST /api/chats/:id/continue", handle: (exchange) => resend("continuation", exchange) },
    {
      spec: "GET /api/chats/:id/events",
      async handle({ params: { id = "" }, request, response }) {
        const turn = harness.latest(id);
        if (turn) return stream(turn, response, { log, afterId: Number(request.headers["last-event-id"]) || 0 });
        const { readChat } = await import("./read-chat.ts");
        const { id: _turnId, ...ending } = (await readChat(harness, id)).turns.at(-1) ?? {};
        openSse(response)(sseFrame({ type: "done", ...ending }, 0));
        response.end();
      },
    },
  ];
}

/**
 * Events leave in batches, after the work in hand, so that sending them never delays a request to the model. The first
 * text is the exception: it leaves at once.
 */
function stream(turn: Turn, response: ServerResponse, { log, afterId }: { log: Log; afterId?: number }): void {
  let write: ((frames: string) => void) | undefined;
  let waiting: NumberedEvent[] = [];
  let isTextFlowing = false;
  let batch: NodeJS.Immediate | undefined = setImmediate(flush);
  function takeFrames(): string {
    clearImmediate(batch);
    let frames = "";
    for (const { id, event } of waiting) {
      try {
        frames += sseFrame(event, id);
      } catch (error) {
        // An extension can put anything in an event, and a throw from a batch would end the process.
        log.warn(`A turn's "${event.type}" event is not JSON, and was left out`, error);
      }
    }
    waiting = [];
    batch = undefined;
    return frames;
  }
  function flush(): void {
    write ??= openSse(response);
    response.cork();
    write(takeFrames());
    response.uncork();
  }
  const unsubscribe = turn.subscribe((events) => {
    for (const each of events) waiting.push(each);
    if (isTextFlowing || !events.some(({ event }) => event.type === "text")) batch ??= setImmediate(flush);
    else {
      isTextFlowing = true;
      flush();
    }
  }, afterId);
  response.once("close", unsubscribe);
  void turn.done.then(() => {
    write ??= openSse(response);
    response.end(takeFrames());
  });
}
