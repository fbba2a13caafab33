import { regenerate } from "../../chat/actions.ts";
import { askForTitle, exportChat } from "../../chat/chat-menu.ts";
import { renameChat, stopTurn } from "../../chat/store.ts";
import type { ShellFeature, SlashCommand } from "../../feature.ts";
import { openChat } from "../../navigation.ts";

/** A command that needs an open chat. */
function inChat(run: (chatId: string, argument: string) => unknown): SlashCommand["run"] {
  return ({ chatId, argument }) => {
    if (!chatId) throw new Error("That command works inside a chat. Open one first.");
    return run(chatId, argument);
  };
}

export const chat: ShellFeature = {
  palette: [{ title: "New chat", icon: "plus", group: "Actions", keywords: "home", run: () => openChat() }],
  commands: [
    { name: "new", description: "Start a new chat", run: () => openChat() },
    { name: "stop", description: "Stop the running turn", run: inChat(stopTurn) },
    {
      name: "retry",
      description: "Answer the last message again",
      run: inChat(regenerate),
    },
    {
      name: "rename",
      description: "Give this chat a title",
      argument: "title",
      run: inChat((chatId, title) => (title ? renameChat(chatId, title) : askForTitle(chatId))),
    },
    { name: "export", description: "Save this chat as Markdown", run: inChat(exportChat) },
  ],
  toolCards: [
    {
      tools: ["run_subagent", "bos://agents/tasks/subagent"],
      icon: "user",
      title: (call) => `${call.text("agent") || "Subagent"}: ${call.text("task")}`,
      body: async () => (await import("./subagent-card.ts")).SubagentCard,
    },
    {
      tools: ["update_checklist", "bos://agents/tasks/checklist"],
      icon: "list",
      title: (call) => call.verb("Updating the checklist", "Updated the checklist"),
      body: async () => (await import("./checklist-card.ts")).ChecklistCard,
    },
    {
      tools: ["send_mail", "bos://agents/actors/mail"],
      icon: "send",
      title: (call) => `${call.verb("Mailing", "Mailed")} ${call.text("to")}`,
    },
    {
      tools: ["set_persona", "bos://system/config/persona"],
      icon: "palette",
      title: (call) => `${call.verb("Changing", "Changed")} the ${Object.keys(call.input()).join(" and ")}`,
    },
  ],
};
