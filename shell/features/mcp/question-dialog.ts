// What an MCP server asks the owner in the middle of a call.
import type { Question } from "../../../server/features/mcp/views.ts";
import { Button } from "../../controls/button.ts";
import { Actions, openDialog } from "../../controls/dialog.ts";
import { Form } from "../../controls/fields.ts";
import { openInNewTab } from "../../controls/new-tab.ts";
import { attempt } from "../../controls/toast.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { schemaForm } from "../services/schema-form.ts";
import { answerQuestion } from "./store.ts";
import "./mcp.css";

/** How to close each dialog without an answer. */
const shown = new Map<string, () => void>();

/** Opens a dialog for each new question, and closes those that were answered elsewhere or withdrawn. */
export function showQuestions(questions: readonly Question[]): void {
  for (const [id, close] of shown) {
    if (questions.some((question) => question.id === id)) continue;
    shown.delete(id);
    close();
  }
  for (const question of questions) if (!shown.has(question.id)) void attempt(() => ask(question));
}

async function ask(question: Question): Promise<void> {
  const isSettled = await openDialog<boolean>({ title: `The MCP server “${question.server}” asks` }, (close) => {
    shown.set(question.id, () => close(true));
    return QuestionForm(question, () => close(true));
  });
  if (!isSettled) await answerQuestion({ id: question.id, action: "cancel" });
}

function QuestionForm({ id, message, schema, url }: Question, close: () => void): Child {
  const form = schema && schemaForm({ properties: {}, ...schema });
  function accept(): Promise<void> {
    if (url) openInNewTab(url);
    return answerQuestion({ id, action: "accept", content: form?.value() }).then(close);
  }
  return Form(
    { onSubmit: accept },
    h("p", { className: "mcp-command" }, message),
    url && h("code", { className: "mcp-command mcp-exact" }, url),
    form?.fields,
    Actions(
      Button({ label: "Decline", onClick: () => answerQuestion({ id, action: "decline" }).then(close) }),
      Button({ label: url ? `Open ${new URL(url).host}` : "Send", variant: "primary", submit: true }),
    ),
  );
}
