import { readFileSync } from "node:fs";

/** A process and all that it started, on Linux. */
export function familyOf(pid) {
  const children = unlessGone(() => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8")) ?? "";
  return [pid, ...children.split(" ").filter(Boolean).map(Number).flatMap(familyOf)];
}

/** A child may end at any moment. */
export function unlessGone(use) {
  try {
    return use();
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return undefined;
    throw error;
  }
}
