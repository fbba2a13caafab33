import type { PresenceView } from "../../../server/supervisor/fleet.ts";
import type { SignInLink } from "../../../server/supervisor/messages.ts";
import type {} from "../../../server/supervisor/services.ts";
import { derived } from "../../kernel/reactive.ts";
import { api } from "../../link/api.ts";
import { status } from "../../link/config.ts";
import { remote } from "../../link/remote.ts";
import { isLoopback } from "../../link/tokens.ts";

export const MANAGER_WINDOW = "presences:all";

/** Only the supervisor's own shell is one. Its presences know nothing of each other. */
export const isSupervisor = derived(() => status.value()?.supervisor !== undefined);

export const presences = remote(
  async (signal) => (await api.get<{ presences: PresenceView[] }>("/api/presences", { signal })).presences,
  { reloadOn: ["presences"] },
);

export const reachablePresences = (): PresenceView[] =>
  (isSupervisor() ? (presences.value() ?? []) : []).filter(({ state }) => state === "awake" || state === "asleep");

export const createPresence = (name: string, from?: string): Promise<unknown> =>
  api.post("/api/presences", { name, from });
export const deletePresence = (id: string): Promise<unknown> => api.delete(`/api/presences/${id}`);
export const changePresence = (id: string, action: "start" | "stop" | "restore"): Promise<unknown> =>
  api.post(`/api/presences/${id}/${action}`);
export const readLog = (id: string): Promise<{ lines: string[] }> => api.get(`/api/presences/${id}/log`);

/** Signs this browser in to a presence and goes there. Back returns to the supervisor. */
export async function switchTo(id: string): Promise<void> {
  const { url, publicUrl } = await api.post<SignInLink>(`/api/presences/${id}/link`);
  const isOnThisMachine = isLoopback(location.href);
  if (!isOnThisMachine && !publicUrl && isLoopback(url))
    throw new Error(`${id} can be reached only on its own machine. Give it an address with gateway.publicUrl.`);
  location.assign(isOnThisMachine ? url : (publicUrl ?? url));
}
