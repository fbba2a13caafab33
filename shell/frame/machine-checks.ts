import { CodeBlock } from "../controls/code.ts";
import { RemoteView } from "../controls/remote-view.ts";
import { Notice } from "../controls/views.ts";
import { type Child, h } from "../kernel/dom.ts";
import { status } from "../link/config.ts";

const CHECKS = [
  {
    section: "sandbox",
    found: ["The sandbox works", "Commands run apart from the rest of this machine, so most need no approval."],
    missing: ["No sandbox was found", "Until there is one, every command asks you first."],
  },
  {
    section: "browser",
    found: ["A browser was found", "It opens web pages, and tries each new app before you see it."],
    missing: ["No browser was found", "Pages that need JavaScript cannot be read, and new apps are not tried first."],
  },
] as const;

/** Whether the sandbox and a browser were found, and the fix if not. */
export function MachineChecks(): Child {
  return RemoteView(
    status,
    (value) => () =>
      CHECKS.map(({ section, found, missing }) => {
        const { available, fix } = (value()[section] ?? {}) as { available?: boolean; fix?: string };
        const [title, text] = available ? found : missing;
        return Notice(
          { tone: available ? "success" : "warning" },
          h(
            "div",
            { className: "stack" },
            h("p", {}, h("strong", {}, title), h("br"), h("span", { className: "muted" }, text)),
            !available && fix && CodeBlock({ text: fix, title: "The fix", wrap: true }),
          ),
        );
      }),
  );
}
