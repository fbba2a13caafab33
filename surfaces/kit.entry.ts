// The global `kit` of every surface. guide.md describes it for the model.
import { parseCsv } from "../common/csv.ts";
import { chart } from "./kit/chart.ts";
import { addDays, formatDay, today } from "./kit/days.ts";
import { escapeHtml, h, icon, KitIcon, render } from "./kit/elements.ts";
import { download, toCsv } from "./kit/files.ts";
import { markdown } from "./kit/markdown.ts";
import { toast } from "./kit/toast.ts";

/** `crypto.randomUUID` is missing where the shell is served over plain http. */
const id = (): string => Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");

const kit = {
  h,
  render,
  icon,
  escape: escapeHtml,
  toast,
  markdown,
  chart,
  id,
  today,
  addDays,
  formatDay,
  parseCsv,
  toCsv,
  download,
};

customElements.define("kit-icon", KitIcon);
Object.assign(globalThis, { kit });
