// The session that typescript-client.sh runs: node client.mjs BASHY REPOSITORY
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, cwd] = process.argv.slice(2);
const client = new Client({ name: "conformance", version: "1" });

async function call(name, input) {
  const result = await client.callTool({ name, arguments: input });
  assert.ok(!result.isError, JSON.stringify(result));
  return result.structuredContent;
}

await client.connect(new StdioClientTransport({ command, args: ["mcp", "serve"], cwd }));
try {
  const { tools } = await client.listTools();
  for (const name of ["kb_add", "kb_search"]) {
    assert.ok(tools.some((tool) => tool.name === name), `${name} is not listed`);
  }

  const title = "Retry the flaky upload";
  await call("kb_add", { title, description: "When an upload times out", body: "Wait, then retry once." });
  const found = await call("kb_search", { query: ["upload"] });
  assert.ok(JSON.stringify(found).includes(title), JSON.stringify(found));

  // The client validates each definition that it lists, so have it list all.
  await call("more_tools", { names: ["all"] });
  const all = await client.listTools();
  assert.ok(all.tools.length > tools.length, "more_tools added nothing");
  console.log(`ok: listed ${tools.length} tools, then ${all.tools.length}; added a page and found it`);
} finally {
  await client.close();
}
