import { expect, it } from "vitest"
import type { Dialect, Protocol } from "../../../src/testing/index.ts"
import { fakeFor, send, type Sending } from "../http.ts"

type Request = Sending & { readonly dialect?: Dialect; readonly status?: number }

export const tables = (protocol: Protocol) => ({
  /** Each row is a request and a fragment of the real service's error for it. */
  rejects: (rows: ReadonlyArray<readonly [name: string, fragment: string, request: Request]>): void =>
    it.each(rows)("rejects %s", async (_, fragment, request) => {
      const response = await send(await fakeFor("Hello", { dialect: request.dialect }), protocol, request)
      expect(await response.text()).toContain(fragment)
      expect(response.status).toBe(request.status ?? 400)
    }),
  accepts: (rows: ReadonlyArray<readonly [name: string, request: Request]>): void =>
    it.each(rows)("accepts %s", async (_, request) => {
      const response = await send(await fakeFor("Hello", { dialect: request.dialect }), protocol, request)
      expect(await response.text()).toContain("Hello")
    })
})
