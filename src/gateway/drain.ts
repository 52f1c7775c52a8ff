import type { Server, ServerResponse } from "node:http"

export interface Drain {
  readonly track: (response: ServerResponse) => void
  /** From now on, cuts every connection as soon as no reply is under way. */
  readonly begin: () => void
}

/** Closing a Node server waits for connections rather than replies, and clients hold theirs open. */
export const makeDrain = (server: Server): Drain => {
  let underWay = 0
  let draining = false
  const cutIfDone = () => {
    if (draining && underWay === 0) server.closeAllConnections()
  }
  const ended = () => {
    underWay--
    cutIfDone()
  }
  return {
    track: (response) => {
      underWay++
      response.on("close", ended)
      if (draining) response.shouldKeepAlive = false
    },
    begin: () => {
      draining = true
      cutIfDone()
    }
  }
}
