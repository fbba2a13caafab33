import { describeFault } from "../../../common/describe-fault.ts";
import type { VersionView } from "../../../server/features/surfaces/code-services.ts";
import type { Snapshot, Surface } from "../../../server/features/surfaces/surface.ts";
import { detachedReplica } from "../../../surfaces/host/replica.ts";
import { Button } from "../../controls/button.ts";
import { Actions, openDialog } from "../../controls/dialog.ts";
import { Form, Select } from "../../controls/fields.ts";
import { formatDateTime } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { toast } from "../../controls/toast.ts";
import { Notice } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { ApiError, api } from "../../link/api.ts";
import { remote } from "../../link/remote.ts";
import { SurfaceClient } from "./client.ts";
import { SurfacePage } from "./page.ts";
import "./surfaces.css";

export async function showVersions({ id, name, version: current }: Surface): Promise<void> {
  await openDialog({ title: `Versions of ${name}`, wide: true }, (close) => {
    const list = remote((signal) => api.get<{ versions: VersionView[] }>(`/api/surfaces/${id}/versions`, { signal }));
    const chosen = state(String(current));
    const optionOf = ({ version, at, note }: VersionView): { value: string; label: string } => ({
      value: String(version),
      label: `${version}. ${note}, ${formatDateTime(at)}${version === current ? " (in use)" : ""}`,
    });
    async function restore(): Promise<void> {
      await api.post(`/api/surfaces/${id}/versions/${chosen.get()}/restore`);
      toast(`${name} is back to version ${chosen.get()}. Its data is as it was.`);
      close();
    }
    const hint = "The preview runs on a copy of today's data. Nothing that you do in it is saved.";
    return RemoteView(list, (loaded) =>
      Form(
        { onSubmit: restore },
        Select({ label: "Version", hint, value: chosen, options: loaded().versions.map(optionOf) }),
        h(
          "div",
          { className: "surface-view surface-preview" },
          when(
            () => Number(chosen.get()),
            (version) => Preview(id, version),
          ),
        ),
        Actions(
          Button({
            label: "Restore this version",
            variant: "primary",
            submit: true,
            disabled: () => Number(chosen.get()) === current,
          }),
        ),
      ),
    );
  });
}

function Preview(id: string, version: number): Child {
  const problem = state("");
  const load = async (): Promise<Snapshot & { url: string }> => {
    const [url, snapshot] = await Promise.all([
      new SurfaceClient(id).frameUrl(version),
      api.get<Snapshot>(`/api/widgets/${id}/state`),
    ]);
    return { url, ...snapshot };
  };
  return [
    when(problem.get, (text) => Notice({ tone: "warning" }, text)),
    RemoteView(remote(load), (loaded) =>
      SurfacePage({
        url: loaded().url,
        title: `Preview of version ${version}`,
        onLost: () => problem.set("This version left its page."),
        host: () => ({
          replica: detachedReplica(loaded().state),
          perform: () => Promise.reject(new ApiError({ code: "denied", message: "A preview makes no outside calls." })),
          onFault: (fault) => problem.set(describeFault(fault)),
        }),
      }),
    ),
  ];
}
