import type {} from "../../../server/features/activity/undo-services.ts";
import type { FileEntry, GrantedFolder, Listing, Reading, TrashItem } from "../../../server/features/files/types.ts";
import { ApiError, api, request, signedUrl } from "../../link/api.ts";
import { inFolder, nameOf } from "../../link/paths.ts";
import { type Remote, remote } from "../../link/remote.ts";

export const MAX_TEXT_BYTES = 1024 * 1024;

export const grantedFolders = remote(
  async (signal) => (await api.get<{ folders: GrantedFolder[] }>("/api/files/folders", { signal })).folders,
  { reloadOn: ["grants"] },
);

export function trashItems(): Remote<TrashItem[]> {
  return remote(async (signal) => (await api.get<{ items: TrashItem[] }>("/api/files/trash", { signal })).items, {
    reloadOn: ["files"],
  });
}

/** Folders first, and "file 2" before "file 10". */
export function listingOf(path: string): Remote<Listing> {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const rank = ({ type }: FileEntry): number => (type === "folder" ? 0 : 1);
  return remote(
    async (signal) => {
      const listing = await api.get<Listing>("/api/files", { query: { path }, signal });
      return { ...listing, entries: listing.entries.sort((a, b) => rank(a) - rank(b) || compare(a.name, b.name)) };
    },
    { reloadOn: ["files", "undone", "grants"] },
  );
}

export async function isFolder(path: string): Promise<boolean> {
  const { type } = await api.call<{ type?: FileEntry["type"] }>("bos://files/home/exists", { path });
  return type === "folder";
}

export interface FileStart {
  bytes: Uint8Array<ArrayBuffer>;
  isWhole: boolean;
  /** What a save must name, so that it cannot replace a newer file. */
  version: string;
}

/** A file's first megabyte. */
export function startOf(path: string): Remote<FileStart> {
  return remote(
    async (signal) => {
      const response = await request("GET", "/api/files/raw", { query: { path }, signal });
      const reader = response.body?.getReader();
      const chunks: Uint8Array<ArrayBuffer>[] = [];
      for (let size = 0; reader && size <= MAX_TEXT_BYTES; ) {
        const { value } = await reader.read();
        if (!value) break;
        chunks.push(value);
        size += value.length;
      }
      await reader?.cancel();
      const bytes = new Uint8Array(await new Blob(chunks).arrayBuffer());
      const version = /"(.*)"/.exec(response.headers.get("etag") ?? "")?.[1] ?? "";
      return { bytes: bytes.subarray(0, MAX_TEXT_BYTES), isWhole: bytes.length <= MAX_TEXT_BYTES, version };
    },
    { reloadOn: ["files", "undone"] },
  );
}

/** The first page of a Word or Excel file's text, as the model reads it. */
export function documentOf(path: string): Remote<Reading> {
  return remote((signal) => api.call<Reading>("bos://files/home/read", { path }, { signal }));
}

export const isConflict = (error: unknown): boolean => error instanceof ApiError && error.code === "conflict";

export const fileUrl = (path: string, download?: true): Promise<string> =>
  signedUrl("/api/files/raw", { path, download });

export const saveText = (path: string, text: string, guard: { version?: string; overwrite?: true }): Promise<unknown> =>
  api.post("/api/files/upload", new Blob([text]), { query: { path, ...guard } });

export const makeFolder = (path: string): Promise<unknown> => api.post("/api/files/folder", { path });

export const rename = (path: string, name: string): Promise<unknown> => api.post("/api/files/rename", { path, name });

export const moveInto = (from: string, folder: string): Promise<unknown> =>
  api.post("/api/files/move", { from, to: inFolder(folder, nameOf(from)) });

export const moveToTrash = (path: string): Promise<{ trashId: string }> =>
  api.delete("/api/files", { query: { path } });

export const restore = (id: string): Promise<{ path: string }> => api.post(`/api/files/trash/${id}/restore`);

export const erase = (id?: string): Promise<unknown> => api.delete("/api/files/trash", { query: { id } });

export const grantFolder = (folder: GrantedFolder): Promise<unknown> => api.post("/api/files/folders", folder);

export const revokeFolder = (path: string): Promise<unknown> => api.delete("/api/files/folders", { query: { path } });

/** What the Files window shows. */
export interface Spot {
  type: "folder" | "file" | "trash";
  path: string;
}
