// Signs requests in as the account in `account.txt`, which it gets with a `fetch` of its own.

import { once } from "node:events"
import { readFileSync } from "node:fs"
import { createServer } from "node:http"

async function login(directory) {
  const server = createServer((_, response) => response.end(readFileSync(`${directory}/account.txt`)))
  await once(server.listen(0, "127.0.0.1").unref(), "listening")
  const url = `http://127.0.0.1:${server.address().port}/token`
  return async () => `Bearer ${await (await fetch(url, { method: "POST", body: "{}" })).text()}`
}

export default {
  id: "auth",
  async server({ directory }) {
    const token = await login(directory)
    const signed = async (url, init) =>
      fetch(url, { ...init, headers: { ...init.headers, authorization: await token() } })
    return { auth: { provider: "mock", methods: [], loader: async () => ({ fetch: signed }) } }
  },
  async setup(ctx) {
    const token = await login(ctx.location.directory)
    await ctx.session.hook("http.request", async ({ request }) => {
      request.headers.set("authorization", await token())
    })
  },
}
