// A stand-in for Lark's open platform and its long connection. The official SDK is tested against it too.
import { EventEmitter, once } from "node:events";
import { createRequire } from "node:module";
import { WebSocketServer } from "ws";
import { onCleanup } from "./cleanup.ts";
import { readFields } from "./read-fields.ts";
import { startServer } from "./server.ts";

export const APP = { appId: "cli_a1b2c3d4e5f60718", appSecret: "lark-app-secret-0123456789" };
export const BOT_ID = "ou_bot";

const require = createRequire(createRequire(import.meta.url).resolve("@larksuiteoapi/node-sdk"));
/** The frames go through the SDK's own protobuf library, and so check ours. */
const protobuf = require("protobufjs");
protobuf.util.Long = require("long");
protobuf.configure();
export const LarkFrame = protobuf
  .parse(
    `message Header { required string key = 1; required string value = 2; }
     message Frame {
       required uint64 SeqID = 1; required uint64 LogID = 2; required int32 service = 3; required int32 method = 4;
       repeated Header headers = 5; optional string payloadEncoding = 6; optional string payloadType = 7;
       optional bytes payload = 8; optional string LogIDNew = 9;
     }`,
  )
  .root.lookupType("Frame");

const SERVICE_ID = 33554678;
const refusal = (code, msg, status = 400) => Object.assign(new Error(msg), { code, status });

function readCard({ schema, config, body }) {
  if (schema !== "2.0" || !config.update_multi) throw refusal(230099, "Failed to create card content");
  const [{ content: markdown, text }, ...buttons] = body.elements;
  return { text: markdown ?? text.content, isMarkdown: markdown !== undefined, buttons };
}

function contentOf(input) {
  const { msg_type: type = "interactive", content } = input;
  if (Buffer.byteLength(JSON.stringify(input)) > (type === "text" ? 150_000 : 30_000))
    throw refusal(230025, "too long");
  return type === "interactive" ? readCard(JSON.parse(content)) : JSON.parse(content);
}

/** A refusal that the test did not plan fails it. With a `certificate` it speaks https and wss. */
export async function startLark({ pingSeconds = 120, certificate } = {}) {
  const [messages, faults, planned] = [[], [], []];
  const [resources, uploads, changes] = [new Map(), new Map(), new EventEmitter()];
  const clientConfig = { ReconnectCount: -1, ReconnectInterval: 1, ReconnectNonce: 0, PingInterval: pingSeconds };
  const lark = { messages, uploads, clientConfig, token: "t-first", pings: 0, connections: 0, answersPings: true };
  let [lastId, read, socket] = [0, 0, undefined];

  const isApp = (id, secret) => id === APP.appId && secret === APP.appSecret;
  const upload = (prefix, file) => {
    if (!file?.bytes?.length) throw refusal(234010, "File's size can't be 0.");
    uploads.set(`${prefix}_${++lastId}`, file);
    return `${prefix}_${lastId}`;
  };
  const open = {
    "POST /callback/ws/endpoint": ({ AppID, AppSecret }, { origin }) =>
      isApp(AppID, AppSecret)
        ? {
            data: {
              URL: `${(lark.socketOrigin ?? origin).replace("http", "ws")}/ws/v2?device_id=7&service_id=${SERVICE_ID}`,
              ClientConfig: clientConfig,
            },
          }
        : { code: 514, msg: "auth failed", data: {} },
    "POST /open-apis/auth/v3/tenant_access_token/internal": ({ app_id, app_secret }) =>
      isApp(app_id, app_secret)
        ? { tenant_access_token: lark.token, expire: 7200 }
        : { code: 10014, msg: "app secret invalid" },
  };
  const guarded = {
    "GET /open-apis/bot/v3/info": () => ({ bot: { open_id: BOT_ID, app_name: "Rose" } }),
    "POST /open-apis/im/v1/messages"(input, url) {
      const { receive_id: to, uuid, msg_type: type } = input;
      const prefix = { chat_id: "oc_", open_id: "ou_" }[url.searchParams.get("receive_id_type")];
      if (!to.startsWith(prefix) || uuid?.length > 50) throw refusal(230001, "invalid request parameter");
      const plan = planned.shift();
      if (plan?.resetSeconds) throw Object.assign(refusal(99991400, "request trigger frequency limit", 429), plan);
      const twin = uuid && messages.find((each) => each.uuid === uuid);
      if (!twin) messages.push({ id: `om_${++lastId}`, to, uuid, type, ...contentOf(input) });
      changes.emit("message");
      if (plan === "lose the answer") throw refusal(1, "system busy", 500);
      if (plan === "never answer") return new Promise(() => undefined);
      return { data: { message_id: (twin ?? messages.at(-1)).id } };
    },
    "PATCH /open-apis/im/v1/messages/:id": (input, url) =>
      Object.assign(
        messages.find(({ id }) => url.pathname.endsWith(id)),
        contentOf(input),
      ) && { data: {} },
    "POST /open-apis/im/v1/images": ({ image_type, image }) => ({
      data: { image_key: upload("img", image_type === "message" && image) },
    }),
    "POST /open-apis/im/v1/files": ({ file_type, file_name, file }) => ({
      data: { file_key: upload("file", file_type && file_name && file) },
    }),
    "GET /open-apis/im/v1/messages/:id/resources/:id"(_, url) {
      const key = url.pathname.split("/").at(-1);
      if (url.searchParams.get("type") !== (key.startsWith("img") ? "image" : "file"))
        throw refusal(234001, "invalid type");
      return resources.get(key);
    },
  };

  async function answer(request, response) {
    const url = new URL(request.url, `${certificate ? "https" : "http"}://${request.headers.host}`);
    const route = `${request.method} ${url.pathname.replace(/\/(om|img|file)_\d+/g, "/:id")}`;
    try {
      const input = await readFields(request);
      if (!open[route] && request.headers.authorization !== `Bearer ${lark.token}`)
        throw refusal(99991663, "Invalid access token for authorization");
      const reply = await (open[route] ?? guarded[route])(input, url);
      if (Buffer.isBuffer(reply)) return response.end(reply);
      response.setHeader("content-type", "application/json").end(JSON.stringify({ code: 0, msg: "ok", ...reply }));
    } catch ({ code = 230001, status = 400, message, resetSeconds }) {
      if (resetSeconds) response.setHeader("x-ogw-ratelimit-reset", resetSeconds);
      if (status === 400 && code !== 99991663) faults.push(`${route}: ${message}`);
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ code, msg: message }));
    }
  }
  const server = await startServer(answer, { certificate });

  const sockets = new WebSocketServer({ server: server.server }).on("connection", (opened) => {
    socket = opened;
    lark.connections++;
    changes.emit("connection");
    opened.on("message", (bytes, isBinary) => {
      const frame = LarkFrame.decode(bytes);
      const { type, message_id } = Object.fromEntries(frame.headers.map(({ key, value }) => [key, value]));
      if (!isBinary || frame.service !== SERVICE_ID) faults.push("A frame is text, or for another service.");
      if (type !== "ping") return changes.emit(`ack ${message_id}`, frame);
      lark.pings++;
      const pong = {
        ...frame,
        headers: [{ key: "type", value: "pong" }],
        payload: Buffer.from(JSON.stringify(clientConfig)),
      };
      if (lark.answersPings) opened.send(LarkFrame.encode(pong).finish());
    });
  });
  onCleanup(() => {
    for (const client of sockets.clients) client.terminate();
    if (faults.length > 0) throw new Error(`Lark got invalid requests: ${faults.join("; ")}`);
  });

  /** Sends an event, in `sum` parts with the last first, and gives the acknowledgement as `{code, data?}`. */
  async function deliver(event, { sum = 1 } = {}) {
    while (socket?.readyState !== 1) await once(changes, "connection");
    const [bytes, id] = [Buffer.from(JSON.stringify(event)), `frame-${++lastId}`];
    const size = Math.ceil(bytes.length / sum);
    const acknowledged = once(changes, `ack ${id}`);
    const ids = { SeqID: "18446744073709551615", LogID: "9007199254740993", LogIDNew: "log-1" };
    for (let seq = sum - 1; seq >= 0; seq--) {
      const named = { type: "event", message_id: id, sum: String(sum), seq: String(seq) };
      const headers = Object.entries(named).map(([key, value]) => ({ key, value }));
      const payload = bytes.subarray(seq * size, (seq + 1) * size);
      socket.send(LarkFrame.encode({ ...ids, service: SERVICE_ID, method: 1, headers, payload }).finish());
    }
    const [frame] = await acknowledged;
    if (Object.entries(ids).some(([key, value]) => String(frame[key]) !== value))
      faults.push("An id was not repeated.");
    const { code, data } = JSON.parse(frame.payload.toString());
    return { code, data: data && JSON.parse(Buffer.from(data, "base64").toString()) };
  }

  const eventOf = (event_type, event) => ({ schema: "2.0", header: { event_id: `ev-${++lastId}`, event_type }, event });
  /** `content` is text, or the content of a message of `type`. */
  function message(content, { from = "ou_ann", type = "text", ...fields } = {}) {
    return eventOf("im.message.receive_v1", {
      sender: { sender_id: { open_id: from }, sender_type: "user" },
      message: {
        message_id: `om_${++lastId}`,
        create_time: String(Date.now()),
        chat_id: from.replace("ou_", "oc_"),
        chat_type: "p2p",
        message_type: type,
        content: JSON.stringify(typeof content === "string" ? { text: content } : content),
        ...fields,
      },
    });
  }
  async function next() {
    while (messages.length <= read) await once(changes, "message");
    return messages[read++];
  }

  return Object.assign(lark, server, {
    deliver,
    message,
    next,
    ask: async (...written) => (await deliver(message(...written))) && (await next()).text,
    press(card, label, from = "ou_ann") {
      const [{ value }] = card.buttons.find(({ text }) => text.content === label).behaviors;
      const context = { open_message_id: card.id, open_chat_id: card.to };
      return deliver(
        eventOf("card.action.trigger", { operator: { open_id: from }, action: { tag: "button", value }, context }),
      );
    },
    /** Gives the key of an `img` or a `file`. */
    resource(prefix, bytes) {
      resources.set(`${prefix}_${++lastId}`, Buffer.from(bytes));
      return `${prefix}_${lastId}`;
    },
    drop: () => socket.terminate(),
    loseNextAnswer: () => planned.push("lose the answer"),
    withholdNextAnswer: () => planned.push("never answer"),
    limitNext: (resetSeconds) => planned.push({ resetSeconds }),
  });
}
