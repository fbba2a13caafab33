import { expect, test } from "vitest";
import { homePathOf } from "../../shell/link/paths.ts";

test.for([
  ["./a%20b.png?x#y", "", "a b.png"],
  ["photo.png", "trips/lisbon", "trips/lisbon/photo.png"],
  ["../plan.md", "trips/lisbon", "trips/plan.md"],
  ["/plan.md", "trips", "plan.md"],
  ["100%.md", "/srv/granted", "/srv/granted/100%.md"],
  [encodeURIComponent("/srv/granted/a #1.png"), "", "/srv/granted/a #1.png"],
  ["#heading", "trips", ""],
])("the link %j in the folder %j names %j", ([href, folder, path]) => expect(homePathOf(href, folder)).toBe(path));
