import type { HttpProtocol } from "../protocol.ts"
import { readStream, readWhole } from "./read.ts"
import { render } from "./render.ts"

export const anthropicMessages: HttpProtocol = { type: "http", authHeader: "x-api-key", render, readWhole, readStream }
