import type { Kernel } from "../extensions/host.ts";
import { Catalog, type Profile } from "./catalog.ts";
import { complete } from "./completion.ts";
import { Connectivity } from "./connectivity.ts";
import { Ledger } from "./ledger.ts";
import type { ModelInfo, Models } from "./types.ts";

export function createModels(kernel: Kernel): Models {
  const parts = {
    kernel,
    catalog: new Catalog(kernel),
    ledger: new Ledger(kernel),
    connectivity: new Connectivity(kernel),
  };
  const { catalog, ledger, connectivity } = parts;
  return {
    catalog,
    ledger,
    connectivity,
    describe(model) {
      const profile = catalog.profile(model);
      return profile instanceof Promise ? profile.then(infoOf) : infoOf(profile);
    },
    complete: (request, options) => complete(parts, request, options),
  };
}

function infoOf({ name, contextTokens, maxOutputTokens }: Profile): ModelInfo {
  return { id: name, contextTokens, maxOutputTokens };
}
