import type { Listing } from "../../../server/features/surfaces/store/shelf.ts";
import { draftInChat } from "../../chat/actions.ts";
import { Button } from "../../controls/button.ts";
import { SearchField } from "../../controls/fields.ts";
import { acceptDrops, pickFiles } from "../../controls/files.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Banner, Empty } from "../../controls/views.ts";
import { matching } from "../../controls/words.ts";
import type { WindowHandle } from "../../feature.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { derived, state } from "../../kernel/reactive.ts";
import { importFiles, moveToTrash } from "./actions.ts";
import { allSurfaces, library } from "./store.ts";
import { Starters, Tiles } from "./tiles.ts";
import { showTrash } from "./trash.ts";

export function LibraryApp({ close }: WindowHandle): Child {
  const query = state("");
  const matches = derived(() => matching(allSurfaces(), query.get(), ({ name }) => name));
  function askForOne(): void {
    close();
    draftInChat("Make me an app that ");
  }
  const None = (): Child =>
    when(
      () => allSurfaces().length > 0,
      () => Empty({ icon: "search", title: "No app has that name" }),
      () => Empty({ icon: "apps", title: "No apps yet", text: "Ask for one in a chat, or add one below." }),
    );
  const page = h(
    "div",
    { className: "page" },
    RemoteView(library, (listing) => [
      each(
        () => listing().damaged,
        ({ id }) => id,
        Damaged,
      ),
      when(
        () => matches().length > 0,
        () => Tiles(matches),
        None,
      ),
      when(() => query.get().trim() === "", Starters),
    ]),
  );
  acceptDrops(page, (files) => void importFiles(files));
  return [
    h(
      "div",
      { className: "toolbar" },
      SearchField({ label: "Find an app", value: query }),
      Button({
        label: "Import",
        icon: "upload",
        variant: "ghost",
        onClick: async () => await importFiles(await pickFiles(".json")),
      }),
      Button({ label: "Trash", icon: "trash", variant: "ghost", onClick: () => void showTrash() }),
      Button({ label: "New", icon: "plus", variant: "primary", onClick: askForOne }),
    ),
    page,
  ];
}

function Damaged({ id, message }: Listing["damaged"][number]): HTMLElement {
  const discard = Button({ label: "Move to the trash", small: true, onClick: () => moveToTrash({ id, name: id }) });
  return Banner("warning", message, discard);
}
