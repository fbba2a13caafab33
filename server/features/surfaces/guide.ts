import { readFileSync } from "node:fs";
import { join } from "node:path";
import { s } from "../../bus/schema.ts";
import { type Service, service } from "../../bus/service.ts";
import { packageRoot } from "../../platform/package-root.ts";

export const guideService: Service = service({
  uri: "bos://surfaces/guide/read",
  description: "Read how to build a good surface: the bridge, the kit's styles, icons and charts.",
  effect: "read",
  input: s.object({}),
  tool: { name: "read_surface_guide" },
  run: () => readFileSync(join(packageRoot, "surfaces/guide.md"), "utf8"),
});
