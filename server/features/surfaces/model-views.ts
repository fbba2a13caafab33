// Results as the model reads them. HTML is given raw, so that an edit can quote it exactly.
import type { ModelView } from "../../bus/service.ts";
import { isContainer, isObject } from "../../platform/json.ts";
import type { Reading } from "./data.ts";
import { jsonBytesOf } from "./store/state-json.ts";
import type { Exploration } from "./trial/trials.ts";
import type { Built } from "./workshop.ts";

const STATE_BESIDE_HTML = 2000;
const STATE_ALONE = 16_000;
const MAX_OUTLINE = 6000;

export function describeBuilt({ id, version, trial, notes }: Built): ModelView {
  return { text: [JSON.stringify({ id, version, trial }), ...notes].join("\n") };
}

/** Cuts a large state down to the text that a model gets of it, so that the rest is not copied into the turn's events. */
export function sampled(reading: Reading): Reading & { sample?: string } {
  const { state, html } = reading;
  const sample =
    state === undefined ? undefined : sampleText(state, html === undefined ? STATE_ALONE : STATE_BESIDE_HTML);
  return sample === undefined ? reading : { ...reading, state: undefined, sample };
}

export function describeReading(reading: ReturnType<typeof sampled>): ModelView {
  const { id, name, version, permissions, doc, pointer, state, sample, savedTo, html, lastError } = sampled(reading);
  const parts = [
    `${id} ${JSON.stringify(name)}, version ${version}, permissions ${JSON.stringify(permissions)}`,
    lastError && `Its last error: ${JSON.stringify(lastError)}`,
    `surface.md:\n${doc}`,
    `State${pointer ? ` at ${pointer}` : ""}${savedTo ? ` was saved to ${savedTo}.` : `:\n${sample ?? JSON.stringify(state)}`}`,
    html !== undefined && `index.html:\n${html}`,
  ];
  return { text: parts.filter(Boolean).join("\n\n") };
}

export function describeExploration({ problems, notes, outline, state, screenshot }: Exploration): ModelView {
  const parts = [
    problems.length > 0 ? `Problems:\n${problems.join("\n")}` : "No errors.",
    ...notes,
    outline && `On screen:\n${outline.slice(0, MAX_OUTLINE)}`,
    state !== undefined &&
      `The trial's copy of the state (nothing was saved):\n${sampleText(state, STATE_BESIDE_HTML) ?? JSON.stringify(state)}`,
  ];
  return { text: parts.filter(Boolean).join("\n\n"), media: screenshot && [screenshot] };
}

/** Nothing for a state that fits whole. */
function sampleText(state: unknown, room: number): string | undefined {
  const bytes = jsonBytesOf(state);
  if (bytes <= room) return undefined;
  const sample = JSON.stringify(sampleOf(state, 4)).slice(0, room);
  return `${sample}\n(A sample of ${bytes} bytes. Read a part with pointer, or compute on all of it with toFile.)`;
}

/** The shape of a value: the ends of each list, the first keys of each object, and the start of each text. */
function sampleOf(value: unknown, depth: number): unknown {
  if (typeof value === "string") return value.length > 120 ? `${value.slice(0, 120)}…` : value;
  if (!isContainer(value)) return value;
  if (depth === 0) return "…";
  if (isObject(value)) {
    const entries = Object.entries(value);
    const shown = entries
      .slice(0, entries.length > 20 ? 3 : 20)
      .map(([key, child]) => [key, sampleOf(child, depth - 1)]);
    return Object.fromEntries(entries.length > 20 ? [...shown, ["…", `${entries.length} keys in all`]] : shown);
  }
  const items = value as unknown[];
  const ends = items.length > 4 ? [items[0], items[1], `… ${items.length} items in all …`, items.at(-1)] : items;
  return ends.map((item) => sampleOf(item, depth - 1));
}
