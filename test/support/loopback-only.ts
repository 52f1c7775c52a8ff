import { Socket } from "node:net"
import { afterEach, expect } from "vitest"

// A profile or a login that slips past its stand-in would otherwise dial the real service.

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1|0\.0\.0\.0)$/
const refused: Array<string> = []

const hostOf = ([first, second]: ReadonlyArray<unknown>): unknown =>
  Array.isArray(first) ? hostOf(first) : typeof first === "object" ? Reflect.get(first ?? {}, "host") : second

Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
  apply: (connect, socket: Socket, args) => {
    const host = hostOf(args)
    if (typeof host !== "string" || LOOPBACK.test(host)) return Reflect.apply(connect, socket, args)
    refused.push(host)
    process.nextTick(() => socket.destroy(new Error(`Tests reach loopback only, not ${host}`)))
    return socket
  }
})

afterEach(() => expect(refused.splice(0), "hosts off loopback that the test dialled").toEqual([]))
