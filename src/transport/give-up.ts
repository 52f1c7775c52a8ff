import type { ClientRequest } from "node:http"

export const GIVEN_UP: unique symbol = Symbol("given up")

/** Destroys a request and says so, as one that is still waiting for a proxy's tunnel emits nothing of its own. */
export const giveUp = (request: ClientRequest): void => void request.destroy().emit(GIVEN_UP)
