import type { SkillListing } from "../../../server/features/skills/skill.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { CancelOr, confirmDialog, openDialog } from "../../controls/dialog.ts";
import { Form, TextArea, TextField } from "../../controls/fields.ts";
import { Markdown } from "../../controls/markdown.ts";
import { MenuButton } from "../../controls/menu.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { attempt } from "../../controls/toast.ts";
import { Badge, List, ListRow, Notice, Section } from "../../controls/views.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { ProposalCard } from "./proposal-card.ts";
import { deleteSkill, loadSkills, readSkill, readSource, saveSkill } from "./store.ts";

type ListedSkill = SkillListing["skills"][number];

const TEMPLATE = "---\ndescription: What it does, and when to use it.\n---\n\nThe steps to follow.\n";

export function SkillsApp(): Child {
  const listing = loadSkills();
  const Lists = (value: () => SkillListing): Child => [
    when(
      () => value().proposals.length > 0,
      () =>
        Section(
          { title: "Waiting for you" },
          each(
            () => value().proposals,
            ({ id }) => id,
            ProposalCard,
          ),
        ),
    ),
    each(
      () => value().problems,
      ({ path }) => path,
      ({ path, message }) => Notice({ tone: "warning" }, message, h("p", { className: "hint skill-path" }, path)),
    ),
    List(() => value().skills, {
      key: ({ name }) => name,
      row: SkillRow,
      empty: {
        icon: "book",
        title: "No skills yet",
        text: "After a task that you will want again, say “keep that as a skill”.",
      },
    }),
    h(
      "p",
      { className: "hint skill-path" },
      "Any folder with a SKILL.md works. Put it in ",
      h("code", {}, value().directory),
      ".",
    ),
  ];
  return [
    h(
      "div",
      { className: "toolbar" },
      h("span", { className: "grow" }),
      IconButton({ label: "Look for new skills", icon: "refresh", onClick: listing.reload }),
      Button({ label: "New skill", icon: "plus", variant: "primary", onClick: () => void editSkill() }),
    ),
    h("div", { className: "page" }, RemoteView(listing, Lists)),
  ];
}

function SkillRow({ name, description, manual, folder }: ListedSkill): HTMLElement {
  async function show(): Promise<void> {
    const { instructions } = await readSkill(name);
    await openDialog({ title: name, wide: true }, () => [
      h("p", { className: "muted" }, description),
      Markdown(instructions),
    ]);
  }
  return ListRow({
    icon: "book",
    title: [name, manual && [" ", Badge("Only when named")]],
    detail: h("span", { className: "clamped" }, description),
    onOpen: () => attempt(show),
    actions:
      folder &&
      MenuButton({
        label: `More for ${name}`,
        items: () => [
          { label: "Edit", icon: "edit", run: () => editSkill(folder) },
          { label: "Delete", icon: "trash", danger: true, run: () => confirmDelete(folder) },
        ],
      }),
  });
}

async function confirmDelete(folder: string): Promise<void> {
  const text = `The folder skills/${folder} goes for good, with all its files.`;
  if (await confirmDialog({ title: "Delete this skill?", text, action: "Delete", danger: true }))
    await deleteSkill(folder);
}

/** Without a folder it makes a skill. */
async function editSkill(folder?: string): Promise<void> {
  const [name, source] = [state(folder ?? ""), state(folder ? await readSource(folder) : TEMPLATE)];
  await openDialog({ title: folder ? `Edit ${folder}` : "New skill", wide: true }, (close) =>
    Form(
      {
        async onSubmit() {
          await saveSkill(name.get(), { source: source.get(), isNew: !folder });
          close();
        },
      },
      !folder &&
        TextField({
          label: "Name",
          value: name,
          required: true,
          pattern: "[a-z0-9]+(-[a-z0-9]+)*",
          hint: "Lower case and hyphens, as in weekly-report.",
        }),
      TextArea({
        label: "SKILL.md",
        value: source,
        required: true,
        rows: 14,
        spellcheck: false,
      }),
      CancelOr("Save", close),
    ),
  );
}
