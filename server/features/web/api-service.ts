import { s } from "../../bus/schema.ts";
import { type Service, service } from "../../bus/service.ts";
import { BorError } from "../../platform/errors.ts";
import { apiRegistry } from "./api-registry.ts";

const apiNames = (): string =>
  apiRegistry()
    .map(({ name }) => name)
    .join(", ");

export function apiIndex(): string {
  return `Public APIs that need no key: ${apiNames()}. Before you use one, read bos://web/apis/read {name}.`;
}

export const apiService: Service = service({
  uri: "bos://web/apis/read",
  description: "Read how to call a keyless public API, or without a name all of them.",
  effect: "read",
  input: s.partial({ name: s.string() }),
  tool: { name: "read_api_registry" },
  run({ name }) {
    const found = apiRegistry().filter((api) => name === undefined || api.name === name.toLowerCase());
    if (found.length === 0) throw new BorError("not_found", `The registry has no such API. It has: ${apiNames()}.`);
    return found.map(({ text }) => text).join("\n\n");
  },
});
