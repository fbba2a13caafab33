// What a surface's frame and its host say to each other, over a message channel that the frame opens.

/** Posted to the parent window, with the channel's port. */
export const HELLO = "bor:hello";

/** Posted to the parent window for Ctrl-K, since keys that are pressed in a frame do not reach the shell. */
export const PALETTE = "bor:palette";

export function isPaletteKey(event: { key?: string; ctrlKey: boolean; metaKey: boolean; shiftKey: boolean }): boolean {
  return event.key?.toLowerCase() === "k" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
}

export interface Failure {
  code: string;
  message: string;
}

/** Something that went wrong in the page: an exception, or a resource that was blocked. */
export interface Fault {
  message: string;
  /** In the surface's own HTML. */
  line?: number;
  /** Set when it is a failed bridge call that the page did not catch. */
  code?: string;
}

export type OutwardMethod =
  | "askAI"
  | "webSearch"
  | "webFetch"
  | "generateImage"
  | "saveFile"
  | "readFile"
  | "notify"
  | "schedule"
  | "launch"
  | "call"
  | "listen"
  | "openLink";

export type Method = "getState" | "watchState" | "setState" | "patchState" | OutwardMethod;

export type FrameMessage =
  | { type: "call"; id: number; method: Method; input: unknown }
  | ({ type: "fault" } & Fault)
  | { type: "size"; height: number }
  /** The user has touched the page, so its writes from here on may hold their entries. */
  | { type: "used" };

export interface StateView {
  state: unknown;
  /** Counts the changes that this frame did not make. A whole write must name the latest. */
  epoch: number;
  /** Counts all changes. */
  stamp: number;
}

export interface Look {
  theme: string;
  scheme: string;
}

export type HostMessage =
  | { type: "reply"; id: number; value?: unknown; failure?: Failure }
  | { type: "text"; id: number; delta: string }
  /** `lastWrite` is the id of the last write that it includes. */
  | ({ type: "state"; lastWrite: number } & StateView)
  | { type: "event"; topic: string; payload: unknown }
  | ({ type: "look" } & Look);

/** The look travels in the frame's name too, so that the first paint has it. */
export function frameName({ theme, scheme }: Look): string {
  return `${theme} ${scheme}`;
}
