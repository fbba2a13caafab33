// Checks JSON against a JSON Schema. Keywords that it does not know, such as `format`, let everything through.
import { isDeepStrictEqual } from "node:util";
import { BorError } from "../platform/errors.ts";
import { interruptible } from "../platform/interruptible.ts";
import { isContainer, isObject, type JsonObject, own, parseJson } from "../platform/json.ts";
import { didYouMean } from "../platform/nearest.ts";
import type { JsonSchema, Schema } from "./schema.ts";

export interface SchemaFault {
  /** As in `edits[0].search`; empty for the value itself. */
  path: string;
  /** Continues a sentence whose subject is the path. It never quotes the value, which may be a secret. */
  problem: string;
  isUnknownKey?: boolean;
}

interface Place {
  root: JsonSchema;
  path: string;
  faults: SchemaFault[];
  /** Shared by all branches, so that a schema which refers to itself cannot run away. */
  budget: { referencesLeft: number };
  /** The references and the lists of subschemas that were followed to get here. */
  depth: number;
}

const MAX_FAULTS = 20;
const MAX_REFERENCES = 1_000_000;
const MAX_DEPTH = 500;
const MAX_FOREIGN_CHECK_MS = 1000;

/** A mark on each part, since a `WeakSet` slows to seconds once it holds two million of them. */
const FOREIGN = Symbol("foreign");

/** Puts a time limit on checks against a schema that someone else wrote: one pattern can backtrack for years. */
export function foreign(schema: JsonSchema): JsonSchema {
  const parts: unknown[] = [schema];
  for (const part of parts) {
    if (!isContainer(part) || FOREIGN in part) continue;
    Object.defineProperty(part, FOREIGN, { value: true });
    for (const child of Object.values(part)) parts.push(child);
  }
  return schema;
}

export function findFaults(schema: JsonSchema, value: unknown): SchemaFault[] {
  if (!isObject(schema) || !(FOREIGN in schema)) return faultsOf(schema, value);
  const late = { path: "", problem: `could not be checked against its schema in ${MAX_FOREIGN_CHECK_MS} ms.` };
  return interruptible(() => faultsOf(schema, value), MAX_FOREIGN_CHECK_MS) ?? [late];
}

function faultsOf(schema: JsonSchema, value: unknown): SchemaFault[] {
  const faults: SchemaFault[] = [];
  const budget = { referencesLeft: MAX_REFERENCES };
  check(schema, value, { root: schema, path: "", faults, budget, depth: 0 });
  return faults;
}

export function describeFault({ path, problem }: SchemaFault): string {
  return `${path === "" ? "It" : `"${path}"`} ${problem}`;
}

export function invalidValue(source: string, faults: readonly SchemaFault[]): BorError {
  return new BorError("invalid", `${source} is invalid. ${faults.slice(0, 5).map(describeFault).join(" ")}`);
}

/** Gives the value its type, or throws `invalid`. `source` names it, as in "The request body". */
export function parse<T>(schema: Schema<T>, value: unknown, source: string): T {
  const faults = findFaults(schema, value);
  if (faults.length > 0) throw invalidValue(source, faults);
  return value as T;
}

/** `parse` for JSON that we stored ourselves. */
export function parseStored<T>(schema: Schema<T>, json: Buffer | string, source: string): T {
  return parse(schema, parseJson(json.toString(), source), source);
}

/** A `parse` for a document or a log. */
export function parser<T>(schema: Schema<T>): (value: unknown, source: string) => T {
  return (value, source) => parse(schema, value, source);
}

function fault(place: Place, problem: string): void {
  place.faults.push({ path: place.path, problem });
}

function check(schema: unknown, value: unknown, place: Place): void {
  if (place.faults.length >= MAX_FAULTS) return;
  if (schema === false) return fault(place, "is not allowed.");
  if (!isObject(schema) || (value === null && schema.nullable === true)) return;
  if (typeof schema.$ref === "string") checkReference(schema.$ref, value, place);
  if (schema.type !== undefined && !hasType(value, schema.type)) {
    const types = [schema.type].flat().filter((type) => typeof type === "string");
    if (types.length > 0 && !types.some((type) => hasType(value, type))) {
      return fault(place, `must be ${types.map(withArticle).join(" or ")}, not ${withArticle(typeOf(value))}.`);
    }
  }
  if ("const" in schema) checkChoices([schema.const], value, place);
  if (Array.isArray(schema.enum)) checkChoices(schema.enum, value, place);
  if (typeof value === "string") checkString(schema, value, place);
  else if (typeof value === "number") checkNumber(schema, value, place);
  else if (Array.isArray(value)) checkArray(schema, value, place);
  else if (isObject(value)) checkObject(schema, value, place);
  if (Array.isArray(schema.allOf))
    for (const part of schema.allOf) check(part, value, { ...place, depth: place.depth + 1 });
  checkAlternatives(schema.anyOf, value, place);
  checkAlternatives(schema.oneOf, value, place);
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function hasType(value: unknown, type: unknown): boolean {
  return type === "integer" ? Number.isInteger(value) : typeOf(value) === type;
}

function withArticle(type: string): string {
  if (type === "null" || type === "undefined") return type;
  return `${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`;
}

function checkChoices(choices: readonly unknown[], value: unknown, place: Place): void {
  if (choices.some((choice) => choice === value || isDeepStrictEqual(choice, value))) return;
  fault(place, `must be one of ${choices.map((choice) => JSON.stringify(choice)).join(", ")}.`);
}

function checkReference(reference: string, value: unknown, place: Place): void {
  if (!reference.startsWith("#")) return;
  if (place.depth >= MAX_DEPTH || place.budget.referencesLeft-- <= 0) {
    throw new BorError("invalid", "The schema refers to itself without end.");
  }
  const keys = reference
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const target = keys.reduce<unknown>(
    (node, key) => (typeof node === "object" ? own(node as JsonObject, key) : undefined),
    place.root,
  );
  check(target, value, { ...place, depth: place.depth + 1 });
}

/** `oneOf` is read as `anyOf`. When nothing fits, the faults of the closest alternative are the useful ones. */
function checkAlternatives(alternatives: unknown, value: unknown, place: Place): void {
  if (!Array.isArray(alternatives)) return;
  const distance = (faults: SchemaFault[]): number =>
    faults.reduce((sum, { path, isUnknownKey }) => sum + (path === place.path ? 100 : isUnknownKey ? 3 : 1), 0);
  let closest: SchemaFault[] | undefined;
  for (const alternative of alternatives) {
    const faults: SchemaFault[] = [];
    check(alternative, value, { ...place, faults, depth: place.depth + 1 });
    if (faults.length === 0) return;
    if (!closest || distance(faults) < distance(closest)) closest = faults;
  }
  place.faults.push(...(closest ?? []));
}

function checkBounds(
  place: Place,
  size: number,
  { min, max, unit }: { min: unknown; max: unknown; unit: string },
): void {
  const verb = unit === "" ? "be" : "have";
  if (typeof min === "number" && size < min) {
    fault(place, min === 1 && unit !== "" ? "must not be empty." : `must ${verb} at least ${min}${unit}.`);
  }
  if (typeof max === "number" && size > max) fault(place, `must ${verb} at most ${max}${unit}.`);
}

function checkString(schema: JsonObject, value: string, place: Place): void {
  if (schema.minLength !== undefined || schema.maxLength !== undefined) {
    const characters = value.length - (value.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
    checkBounds(place, characters, { min: schema.minLength, max: schema.maxLength, unit: " characters" });
  }
  if (typeof schema.pattern === "string" && !matches(schema.pattern, value))
    fault(place, `must match ${schema.pattern}.`);
}

function matches(pattern: string, value: string): boolean {
  try {
    return new RegExp(pattern, "u").test(value);
  } catch {
    return true; // A pattern in another language's dialect is left for its own server to check.
  }
}

function checkNumber(schema: JsonObject, value: number, place: Place): void {
  checkBounds(place, value, { min: schema.minimum, max: schema.maximum, unit: "" });
  const { exclusiveMinimum: above, exclusiveMaximum: below } = schema;
  if (typeof above === "number" && value <= above) fault(place, `must be more than ${above}.`);
  if (typeof below === "number" && value >= below) fault(place, `must be less than ${below}.`);
}

function checkArray(schema: JsonObject, value: unknown[], place: Place): void {
  checkBounds(place, value.length, { min: schema.minItems, max: schema.maxItems, unit: " items" });
  const leading: unknown[] = Array.isArray(schema.prefixItems) ? schema.prefixItems : [];
  if (schema.items === undefined && leading.length === 0) return;
  value.forEach((item, index) =>
    check(leading[index] ?? schema.items, item, { ...place, path: `${place.path}[${index}]` }),
  );
}

function checkObject(schema: JsonObject, value: JsonObject, place: Place): void {
  const properties = isObject(schema.properties) ? schema.properties : {};
  const pathOf = (key: string): string => (place.path === "" ? key : `${place.path}.${key}`);
  for (const key of Array.isArray(schema.required) ? schema.required : []) {
    if (typeof key === "string" && own(value, key) === undefined)
      place.faults.push({ path: pathOf(key), problem: "is required." });
  }
  for (const key of Object.keys(value)) {
    if (value[key] === undefined || place.faults.length >= MAX_FAULTS) continue;
    const rule = own(properties, key) ?? (schema.patternProperties ? true : schema.additionalProperties);
    if (rule === false) {
      const problem = `is not a known key.${didYouMean(key, Object.keys(properties))}`;
      place.faults.push({ path: pathOf(key.slice(0, 100)), problem, isUnknownKey: true });
    } else if (rule !== undefined) check(rule, value[key], { ...place, path: pathOf(key) });
  }
}
