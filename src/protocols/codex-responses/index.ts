import type { HttpProtocol } from "../protocol.ts"
import { readStream, readWhole } from "./read.ts"
import { render } from "./render.ts"

export const codexResponses: HttpProtocol = { type: "http", authHeader: "bearer", render, readWhole, readStream }
