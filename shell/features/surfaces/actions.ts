import type { Surface } from "../../../server/features/surfaces/surface.ts";
import type { Built } from "../../../server/features/surfaces/workshop.ts";
import { draftInChat } from "../../chat/actions.ts";
import { CancelOr, openDialog, promptDialog } from "../../controls/dialog.ts";
import { Form, Toggle } from "../../controls/fields.ts";
import { saveFile } from "../../controls/files.ts";
import { attempt, toast } from "../../controls/toast.ts";
import { state } from "../../kernel/reactive.ts";
import { api, request } from "../../link/api.ts";
import { changeSurface, openSurface } from "./store.ts";

export function askForChange({ id }: Surface): void {
  draftInChat(`Change ${id} so that `);
}

export async function rename({ id, name }: Surface): Promise<void> {
  const onSubmit = (next: string): Promise<void> => changeSurface(id, { name: next });
  await promptDialog({ title: `Rename ${name}`, label: "Name", value: name, action: "Rename", onSubmit });
}

export async function duplicate({ id }: Surface): Promise<void> {
  const copy = await api.post<Surface>(`/api/surfaces/${id}/duplicate`);
  toast(`Made ${copy.name}.`, { action: { label: "Open", run: () => openSurface(copy.id) } });
}

export async function moveToTrash({ id, name }: Pick<Surface, "id" | "name">): Promise<void> {
  const { key } = await api.delete<{ key: string }>(`/api/surfaces/${id}`);
  toast(`Moved ${name} to the trash.`, { action: { label: "Undo", run: () => restoreFromTrash(key) } });
}

export async function restoreFromTrash(key: string): Promise<void> {
  await api.post(`/api/surface-trash/${key}/restore`);
}

export async function exportToFile({ id, name }: Surface): Promise<void> {
  const withData = state(false);
  await openDialog({ title: `Export ${name}` }, (close) =>
    Form(
      {
        async onSubmit() {
          const response = await request("GET", `/api/surfaces/${id}/export`, { query: { data: withData.get() } });
          saveFile(await response.blob(), `${id}.bor.json`);
          close();
        },
      },
      Toggle({
        label: "Include its data",
        hint: "Leave this off to share the app without what you put in it.",
        value: withData,
      }),
      CancelOr("Export", close),
    ),
  );
}

export async function importFiles(files: readonly File[]): Promise<void> {
  for (const file of files) {
    await attempt(async () => {
      const { id, name } = await api.post<Built>("/api/surfaces/import", file);
      toast(`Imported ${name}.`, { action: { label: "Open", run: () => openSurface(id) } });
    });
  }
}

export async function addStarter(starterId: string): Promise<void> {
  const { id, kind, name } = await api.post<Built>(`/api/surface-starters/${starterId}`);
  if (kind === "app") return openSurface(id);
  await changeSurface(id, { pinned: true });
  toast(`Pinned ${name} to the home.`, { action: { label: "Open", run: () => openSurface(id) } });
}
