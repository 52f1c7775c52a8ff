import type { HttpProtocol } from "../protocol.ts"
import { readStream, readWhole } from "./read.ts"
import { render } from "./render.ts"

export const geminiNative: HttpProtocol = { type: "http", authHeader: "x-goog-api-key", render, readWhole, readStream }
