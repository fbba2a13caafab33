import { expect, test } from "vitest";
import { startWithRegistry, WEATHER } from "../features/mcp/registry.ts";
import { example, local, startWithServers } from "../features/mcp/support.ts";
import { accessibilityFaults, button, openApp, openShell, sendMessage } from "../support/browser.ts";
import { calls, says } from "../support/presence.ts";
import { startServer } from "../support/server.ts";

const use = (uri, input) => calls("resolve_bos_uri", { uri, arguments: input });

async function appOf(server, tool, options) {
  const bor = await startWithServers(
    { demo: example(server, "--stdio") },
    { model: [use(`bos://mcp/demo/${tool}`), says("Here it is.")] },
  );
  await bor.call("bos://marketplace/servers/restart", { name: "demo" });
  const page = await openShell(bor, options);
  await sendMessage(page, "Show it");
  const { resources } = await bor.call("bos://system/discovery/list", { prefix: `bos://mcp/demo/${tool}` });
  if (resources[0].effect === "write") await button(page, "Allow once").click();
  await page.getByText("Here it is.").waitFor();
  return { bor, page, app: page.frameLocator(".mcp-app iframe") };
}

test("server-basic-vanillajs renders, calls its server only by a grant, and speaks only through the owner", async () => {
  const { bor, page, app } = await appOf("basic-vanillajs", "get-time", {
    allowErrors: /Content Security Policy|Fetch API|allowlist/i,
  });
  const time = () => app.locator("#server-time").textContent();
  await expect.poll(time).toMatch(/^\d{4}-\d\d-\d\dT/);
  const first = await time();
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => app.locator("html").getAttribute("data-theme")).toBe("dark");

  await button(app, "Get Server Time").click();
  const approval = page.getByRole("group", { name: "Approval needed" });
  await approval.getByText("Use the service bos://mcp/demo/get-time").waitFor();
  expect(await time()).toBe(first);
  await approval.getByRole("button", { name: /^Allow/ }).click();
  await expect.poll(async () => (await time()) > first).toBe(true);
  expect((await bor.api("GET", "/api/grants")).grants).toMatchObject([{ subject: "surface:mcp-demo" }]);

  const outside = await startServer();
  const reach = (_body, url) =>
    fetch(url).then(
      () => "reached",
      () => window.origin,
    );
  expect(await app.locator("body").evaluate(reach, outside.url)).toBe("null");
  expect(outside.hits).toEqual([]);

  bor.model.push(says("Got your message."));
  await button(app, "Send Message").click();
  await button(page.getByRole("dialog", { name: /as your message/ }), "Send").click();
  await page.getByText("Got your message.").waitFor();
  expect(JSON.stringify(bor.model.requests.at(-1))).toContain("This is message text.");

  await page.reload();
  await button(page, "Show the app").click();
  await expect.poll(time).toBe(first);
});

test("server-budget-allocator renders its data, and responds to a slider", async () => {
  const { app } = await appOf("budget-allocator", "get-budget-data");
  const status = () => app.locator("#status-bar").textContent();
  await expect.poll(status).toContain("$100,000 / $100,000");
  await app.getByRole("slider").first().fill("50");
  await expect.poll(status).toContain("$125,000 / $100,000");
});

test("the owner installs from the catalog, sees the tools and the logs, tries a tool, and removes the server", async () => {
  const bor = await startWithRegistry();
  const page = await openShell(bor);
  const app = await openApp(page, "MCP");
  await app.getByText("No MCP servers yet").waitFor();
  expect(bor.registry.hits).toEqual([]);
  await button(app, "Browse the catalog").click();
  await app.getByRole("searchbox").fill("weather");
  await button(app, "Search").click();
  await expect.poll(() => button(app, "Install").count()).toBe(1);
  await button(app, "Install").click();

  const dialog = page.getByRole("dialog", { name: "Install weather" });
  expect(await dialog.getByLabel("ODD_KEY").getAttribute("type")).toBe("password");
  await dialog.getByLabel("ODD_KEY").fill("the-weather-key");
  await dialog.getByLabel("units").selectOption("imperial");
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(dialog, "Continue").click();
  await dialog.getByText("ODD_KEY=… npx -y @example/weather@1.2.3 --units imperial").waitFor();
  await button(dialog, "Install").click();

  await app.getByText("Running").waitFor();
  expect(bor.read("npx-arguments")).toContain("--units imperial");
  const choose = async (name) => {
    await button(app, "Actions for weather").click();
    await page.getByRole("menuitem", { name }).click();
  };
  await choose("Logs");
  await page.getByText("Odd server v1 is ready!").waitFor();
  await page.keyboard.press("Escape");
  await app.getByText(/^\d+ tools$/).click();
  expect(await accessibilityFaults(page)).toEqual([]);
  await app.getByRole("button", { name: /^get_weather_now/ }).click();
  const services = page.getByRole("dialog", { name: "Services", exact: true });
  await button(services, "Call").click();
  await services.getByText('"plain"').waitFor();

  await openApp(page, "MCP");
  await choose("Disable");
  await app.getByText("Disabled").waitFor();
  await choose("Remove");
  await button(page.getByRole("dialog", { name: "Remove weather?" }), "Remove").click();
  await app.getByText("No MCP servers yet").waitFor();
});

test("a suggestion is a card, a server's question is a form, and pasted JSON installs", async () => {
  const bor = await startWithRegistry([WEATHER], {
    model: [
      use("suggest_mcp_server", { id: WEATHER.name, reason: "<b>For forecasts</b>" }),
      use("bos://mcp/new/greet"),
      says("All done."),
    ],
  });
  const page = await openShell(bor);
  const app = await openApp(page, "MCP");
  await button(app, "Paste JSON").click();
  const paste = page.getByRole("dialog", { name: "Add servers from JSON" });
  await paste.getByLabel("JSON").fill("{nope");
  await button(paste, "Continue").click();
  await paste.getByText("not valid JSON").waitFor();
  await paste.getByLabel("JSON").fill(JSON.stringify({ mcpServers: { new: local("stateless") } }));
  await button(paste, "Continue").click();
  await button(paste, "Install").click();
  await app.getByText("Running").waitFor();
  await app.getByRole("button", { name: /^Close/ }).click();

  await sendMessage(page, "Go");
  const question = page.getByRole("dialog", { name: "“new” asks" });
  await question.getByLabel("Your name").fill("Ada");
  await question.getByLabel("title").selectOption("Mx");
  await button(question, "Send").click();
  await page.getByText("All done.").waitFor();
  expect(bor.model.requests[2].messages.at(-1).content).toContain("Hello, Mx Ada");
  await page.locator(".mcp-suggestion").getByText("<b>For forecasts</b>").waitFor();
  await button(page, "Install").click();
  await page.getByRole("dialog", { name: "Install weather" }).waitFor();
});

test("the owner tries a service, makes a webhook, and gives and revokes a client's token", async () => {
  const bor = await startWithServers(undefined, {
    files: { "files/a.txt": "one\ntwo\n", "services.json": { services: [{ uri: "x" }] } },
  });
  const page = await openShell(bor);
  const services = await openApp(page, "Services");
  await services.getByRole("searchbox").fill("read_file");
  await services.getByRole("button", { name: /^bos:\/\/files\/home\/read / }).click();
  await services.getByLabel("path").fill("missing.txt");
  await button(services, "Call").click();
  await services.getByRole("alert").getByText("missing.txt").waitFor();
  await services.getByLabel("path").fill("a.txt");
  await services.getByLabel("offset").fill("2");
  await button(services, "Call").click();
  await services.getByText(/"two/).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await button(services, "All services").click();
  await services.getByText("Health").click();
  await services.getByText('"description" is required').waitFor();
  await services.getByText("Webhooks").click();
  await button(services, "New webhook").click();
  await page.getByLabel("Topic").fill("door");
  await button(page, "Create").click();
  const [url, secret] = await Promise.all(
    [0, 1].map((at) => page.getByRole("dialog", { name: "Your webhook" }).locator("pre").nth(at).textContent()),
  );
  expect((await fetch(url, { method: "POST", headers: { authorization: `Bearer ${secret}` } })).status).toBe(200);
  await page.keyboard.press("Escape");

  const app = await openApp(page, "MCP");
  await app.getByText("Clients", { exact: true }).click();
  await button(app, "New token").click();
  await page.getByLabel("The client's name").fill("An editor");
  await button(page, "Make the token").click();
  const settings = await page.getByRole("dialog", { name: "A token for a client" }).locator("pre").textContent();
  const { url: endpoint, headers } = JSON.parse(settings).mcpServers.bor;
  const ping = async () =>
    (await fetch(endpoint, { method: "POST", headers, body: '{"jsonrpc":"2.0","id":1,"method":"ping"}' })).status;
  expect(await ping()).toBe(200);
  await button(page, "Done").click();
  await button(app, "Revoke").click();
  await button(page.getByRole("dialog", { name: /^Revoke the token/ }), "Revoke").click();
  await expect.poll(ping).toBe(401);
});
