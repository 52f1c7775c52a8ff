import * as Effect from "effect/Effect"
import type { ConfigError } from "../../core/errors.ts"
import { optionalPackage } from "../../core/optional-package.ts"
import type { HttpProtocol } from "../protocol.ts"
import { readStream, readWhole } from "./read.ts"
import { render } from "./render.ts"

export const loadBedrockConverse: Effect.Effect<HttpProtocol, ConfigError> = Effect.map(
  optionalPackage("@smithy/eventstream-codec", () => import("@smithy/eventstream-codec")),
  ({ EventStreamCodec }) => {
    const decoder = new TextDecoder()
    const codec = new EventStreamCodec(
      (bytes: Uint8Array) => decoder.decode(bytes),
      (text) => Buffer.from(text)
    )
    const decode = (frame: Uint8Array) => {
      const { headers, body } = codec.decode(frame)
      return { header: (name: string) => headers[name]?.value.toString(), body: decoder.decode(body) }
    }
    return { type: "http", authHeader: "bearer", render, readWhole, readStream: (reply) => readStream(reply, decode) }
  }
)
