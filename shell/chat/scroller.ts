import { type Child, h, onResize } from "../kernel/dom.ts";
import { state } from "../kernel/reactive.ts";
import type { TurnRange } from "./turn-range.ts";

export interface Scroller {
  element: HTMLElement;
  /** Whether there is more below, which the view does not follow. */
  isAway: () => boolean;
  toEnd: () => void;
  /** Holds a part at the top of the view. */
  show: (part: Element) => void;
}

const NEAR_END_PX = 40;
const FILL_WITHIN_PX = 600;
const SHOWN_AT_PX = 16;

/**
 * Keeps the end in view as content grows, until the reader scrolls up or unfolds something. From then on it keeps
 * what the reader sees in its place, which not every browser does by itself.
 */
export function followingScroller(range: TurnRange, children: Child): Scroller {
  const isFollowing = state(true);
  const showsEnd = state(true);
  const content = h("div", { className: "transcript" }, children);
  let anchor: { part: Element; top: number } | undefined;
  let lastTop = 0;

  const leftBelow = (): number => element.scrollHeight - element.scrollTop - element.clientHeight;
  const isAtEnd = (): boolean => leftBelow() < NEAR_END_PX && !range.hasLater();
  const topOf = (part: Element): number => part.getBoundingClientRect().top - element.getBoundingClientRect().top;

  function follow(isWanted: boolean): void {
    isFollowing.set(isWanted);
    const part = isWanted ? undefined : firstPartInView(element);
    anchor = part && { part, top: topOf(part) };
  }

  /** Content that grows also leaves the end, so it takes a move upward to leave it. */
  function noteScroll(): void {
    showsEnd.set(isAtEnd());
    follow(isAtEnd() || (isFollowing.get() && element.scrollTop > lastTop));
    lastTop = element.scrollTop;
  }

  function onscroll(): void {
    // The moves of `keepPlace` are not the reader's.
    if (element.scrollTop === lastTop) return;
    noteScroll();
    if (element.scrollTop < FILL_WITHIN_PX) range.showEarlier();
    if (leftBelow() < FILL_WITHIN_PX) range.showLater();
  }

  function keepPlace(): void {
    if (element.scrollTop < lastTop) noteScroll();
    const drift = anchor?.part.isConnected ? topOf(anchor.part) - anchor.top : 0;
    if (isFollowing.get()) element.scrollTop = element.scrollHeight;
    else if (Math.abs(drift) >= 1) element.scrollTop += drift;
    lastTop = element.scrollTop;
    showsEnd.set(isAtEnd());
  }

  const element: HTMLElement = h(
    "div",
    {
      className: "transcript-scroll",
      role: "region",
      ariaLabel: "Conversation",
      tabIndex: 0,
      onscroll,
      onwheel: (event) => event.deltaY < 0 && element.scrollTop > 0 && isFollowing.get() && follow(false),
      onclick: ({ target }) => target instanceof Element && target.closest(".fold-line") && follow(isAtEnd()),
    },
    content,
  );
  onResize(content, keepPlace);
  onResize(element, keepPlace);

  return {
    element,
    isAway: () => !isFollowing.get() && !showsEnd.get(),
    toEnd() {
      if (range.hasLater()) range.openAtEnd();
      lastTop = element.scrollTop;
      follow(true);
      keepPlace();
    },
    show(part) {
      lastTop = element.scrollTop;
      isFollowing.set(false);
      anchor = { part, top: SHOWN_AT_PX };
      keepPlace();
    },
  };
}

function firstPartInView(scroller: Element): Element | undefined {
  const { top } = scroller.getBoundingClientRect();
  const firstOf = (parts: ArrayLike<Element> = []): Element | undefined =>
    Array.from(parts).find((part) => part.getBoundingClientRect().bottom > top);
  return firstOf(firstOf(scroller.getElementsByClassName("turn"))?.children);
}
