import type { ExtensionApi } from "../../extensions/points.ts";
import { apiIndex, apiService } from "./api-service.ts";
import { fetchServices } from "./fetch-services.ts";
import type { Fetcher } from "./fetcher.ts";
import { searchService } from "./search-service.ts";
import { secretServices } from "./secret-services.ts";

/** Fetch and search for the model and for surfaces, the secrets that they use, and the registry of public APIs. */
export default function web(bor: ExtensionApi): void {
  bor.register("plugin", "web", {
    setup(host) {
      let loaded: Promise<Fetcher> | undefined;
      const fetcher = (): Promise<Fetcher> =>
        (loaded ??= import("./fetcher.ts").then(({ Fetcher }) => new Fetcher(host)));
      host.bus.register(...fetchServices(fetcher), searchService(host), ...secretServices(host), apiService);
      host.harness.addPromptSection({ name: "apis", text: ({ small }) => (small ? undefined : apiIndex()) });
    },
  });
}
