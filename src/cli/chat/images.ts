import * as Effect from "effect/Effect"
import { readFile, stat } from "node:fs/promises"
import { extname } from "node:path"
import type { Media } from "../../core/request.ts"
import { UsageError } from "../failure.ts"
import { messageOf } from "../terminal/input.ts"

const MAX_IMAGE_BYTES = 32 * 1024 * 1024

const mediaTypes = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"]
])

const mediaTypeOf = (path: string) => mediaTypes.get(extname(path).toLowerCase())

/** The image that `--image` names. A URL is left for the provider to fetch. */
export const loadImage = (source: string): Effect.Effect<Media, UsageError> =>
  Effect.tryPromise({
    try: async (): Promise<Media> => {
      if (/^https?:\/\//i.test(source)) {
        const url = new URL(source)
        return { type: "media", mediaType: mediaTypeOf(url.pathname) ?? "image/jpeg", data: url }
      }
      const mediaType = mediaTypeOf(source)
      if (mediaType === undefined) throw new Error(`its name must end in one of ${[...mediaTypes.keys()].join(" ")}`)
      if ((await stat(source)).size > MAX_IMAGE_BYTES) throw new Error("it is over the limit of 32 MB")
      return { type: "media", mediaType, data: await readFile(source, "base64") }
    },
    catch: (cause) => new UsageError({ message: `Could not use --image ${source}: ${messageOf(cause)}.` })
  })
