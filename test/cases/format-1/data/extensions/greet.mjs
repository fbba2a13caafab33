export default function (bor) {
  bor.register("tool", "greet", {
    description: "Greet someone",
    effect: "read",
    input: { type: "object", properties: { who: { type: "string" } }, required: ["who"] },
    defaults: { greeting: "Hello" },
    run: ({ who }, { config }) => `${config.greeting}, ${who}`,
  });
}
