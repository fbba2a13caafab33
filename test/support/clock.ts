/** A clock that moves only when told to. */
export function manualClock(start = "2027-01-04T08:00:00Z") {
  let now = Date.parse(start);
  const timers = new Set();
  const settle = () => new Promise((resolve) => setImmediate(resolve));
  const nextDue = (until) => [...timers].filter(({ at }) => at <= until).sort((a, b) => a.at - b.at)[0];
  return {
    now: () => now,
    after(delayMs, callback) {
      const timer = { at: now + delayMs, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    /** Passes through each timer on the way. */
    async advance(ms) {
      const until = now + ms;
      for (let timer = nextDue(until); timer; timer = nextDue(until)) {
        timers.delete(timer);
        now = Math.max(now, timer.at);
        timer.callback();
        await settle();
      }
      now = until;
    },
    /** As when a machine sleeps: time passes, and timers fire only afterwards. */
    async jump(ms) {
      now += ms;
      await this.advance(0);
    },
  };
}

/** An environment in which the built product's clock starts at this instant, and runs on from there. */
export function startingAt(instant) {
  const shift = `const now = Date.now, by = ${Date.parse(instant)} - now(); Date.now = () => now() + by;`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(shift)}` };
}
