import type { Host } from "../../extensions/host.ts";
import type { ExtensionApi } from "../../extensions/points.ts";
import { bridgeRoutes } from "./bridge/routes.ts";
import { bridgeServices, topicKey } from "./bridge/services.ts";
import { Briefings } from "./briefings.ts";
import { codeServices } from "./code-services.ts";
import { setUpFrames } from "./frame-routes.ts";
import { guideService } from "./guide.ts";
import { libraryServices } from "./library-services.ts";
import type { Parts } from "./parts.ts";
import { libraryNotes, surfacesSection } from "./prompt.ts";
import { stateServices } from "./state-services.ts";
import { Library } from "./store/library.ts";
import { grantSubjectOf } from "./surface.ts";
import { surfaceTools } from "./tools.ts";
import { setUpTransfer } from "./transfer-services.ts";
import { trashServices } from "./trash-services.ts";
import { addUndoKinds } from "./undo.ts";
import type { Workshop } from "./workshop.ts";

/** Apps and shortcuts: their code, their live state, and the server's side of the bridge. */
export default function surfaces(bor: ExtensionApi): void {
  bor.register("plugin", "surfaces", {
    setup(host) {
      const library = new Library(host);
      let workshop: Promise<Workshop> | undefined;
      const parts: Parts = {
        host,
        library,
        briefings: new Briefings(library.shelf),
        workshop: () => (workshop ??= import("./workshop.ts").then(({ Workshop }) => new Workshop(host, library))),
      };
      host.bus.register(
        ...surfaceTools(parts),
        ...stateServices(library.states),
        ...libraryServices(parts),
        ...trashServices(parts),
        ...codeServices(parts),
        ...bridgeServices(parts),
        guideService,
      );
      host.router.add(...bridgeRoutes(parts));
      setUpFrames(parts);
      setUpTransfer(parts);
      addUndoKinds(host.history, library);
      forwardGrantedEvents(host);
      host.harness.addPromptSection(surfacesSection);
      host.harness.addInterceptor(libraryNotes(parts));
      host.lifecycle.onClose(() => library.states.closeAll());
    },
  });
}

/** Grants are read for each event, so a revocation holds at once. */
function forwardGrantedEvents({ events, grants }: Host): void {
  const prefix = grantSubjectOf("");
  events.on("published", ({ topic, payload }) => {
    for (const { subject, key } of grants.list()) {
      if (key !== topicKey(topic) || !subject.startsWith(prefix)) continue;
      events.emit({ type: "surface_event", id: subject.slice(prefix.length), topic, payload });
    }
  });
}
