import type { ApiMode } from "../core/api-mode.ts"
import type { Failure } from "../core/failure.ts"
import { isObject, type Json } from "../core/json.ts"
import type { Media, Part, Request } from "../core/request.ts"
import type { Traits } from "../providers/traits.ts"
import { bindingOf } from "./binding.ts"
import { identify, isCarried, isImage, isInlineText, pdf } from "./hand-off/media.ts"
import { longerSide } from "./image-side.ts"

const usualCharactersPerToken = 4
/** More than prose or code averages under any tokenizer in use, so dividing by it gives a floor. */
const mostCharactersPerToken = 6
const tokensPerMedia = 1500
const tokensPerMessage = 4

const sum = <A>(items: ReadonlyArray<A>, measure: (item: A) => number): number => {
  let total = 0
  for (const item of items) total += measure(item)
  return total
}

/** Roughly the length of the value's JSON, without writing it out. */
const jsonLength = (value: Json | undefined): number => {
  if (typeof value === "string") return value.length + 2
  if (Array.isArray(value)) return sum(value, jsonLength) + 2
  if (!isObject(value)) return 4
  let length = 2
  for (const key in value) length += key.length + 3 + jsonLength(value[key])
  return length
}

/** Counts only what every route is sent as text. */
const partLength = (part: Part): number => {
  if (part.type === "text") return part.text.length
  if (part.type === "tool-call") return part.name.length + jsonLength(part.input)
  if (part.type === "tool-result") return sum(part.content, partLength)
  return part.type === "media" && typeof part.data === "string" && isInlineText(part) ? part.data.length * 0.75 : 0
}

const textLength = ({ messages, tools = [] }: Request): number =>
  sum(messages, (message) => sum(message.parts, partLength)) +
  sum(tools, (tool) => tool.name.length + (tool.description?.length ?? 0) + jsonLength(tool.parameters))

const mediaOf = (request: Request): Array<Media> => {
  const found: Array<Media> = []
  const visit = (part: Part) => {
    if (part.type === "media") found.push(identify(part))
    else if (part.type === "tool-result") part.content.forEach(visit)
  }
  for (const message of request.messages) message.parts.forEach(visit)
  return found.filter((media) => !isInlineText(media))
}

export const hasMedia = (request: Request, test: (media: Media) => boolean): boolean => mediaOf(request).some(test)

/** A guess at the request's input tokens, made without a tokenizer. */
export const estimateTokens = (request: Request): number =>
  Math.ceil(textLength(request) / usualCharactersPerToken) +
  request.messages.length * tokensPerMessage +
  mediaOf(request).length * tokensPerMedia

const sizeProblem = ({ data, mediaType }: Media, { max_image_bytes, max_image_side }: Traits): string | undefined => {
  if (typeof data !== "string") return undefined
  if (max_image_bytes !== undefined && Buffer.byteLength(data, "base64") > max_image_bytes) {
    return `the model does not take an image over ${Number((max_image_bytes / 2 ** 20).toFixed(2))} MiB`
  }
  return max_image_side !== undefined && longerSide(mediaType, data) > max_image_side
    ? `the model does not take an image with a side over ${max_image_side} pixels`
    : undefined
}

const mediaProblem = (media: Media, traits: Traits, apiMode: ApiMode): string | undefined => {
  if (traits.vision === false && isImage(media)) return "the model does not take images"
  if (traits.vision === false && media.mediaType === pdf) return "the model does not take PDF documents"
  // An agent says what it takes only once it is running.
  if (apiMode === "acp" || isCarried(media, apiMode)) return isImage(media) ? sizeProblem(media, traits) : undefined
  return `${apiMode} does not take ${media.mediaType}${typeof media.data === "string" ? "" : " by URL"}`
}

/** How a route is known to be unable to serve the request. What is merely unknown is no reason. */
export const unfitness = (request: Request, traits: Traits, apiMode: ApiMode): Failure | undefined => {
  if (traits.tools === false && request.tools?.length) {
    return { kind: "bad_request", message: "the model does not take tools" }
  }
  const binding = bindingOf(request)
  if (binding && binding.protocol !== apiMode) return { kind: "bad_request", message: binding.reason }
  const attached = mediaOf(request)
  const many = traits.many_images
  const limits =
    many && attached.filter(isImage).length > many.over ? { ...traits, max_image_side: many.max_side } : traits
  for (const media of attached) {
    const problem = mediaProblem(media, limits, apiMode)
    if (problem !== undefined) return { kind: "bad_request", message: problem }
  }
  if (traits.context_length !== undefined && textLength(request) / mostCharactersPerToken > traits.context_length) {
    const message = `the request has about ${estimateTokens(request)} tokens, and the model's window is ${traits.context_length}`
    return { kind: "context_overflow", message }
  }
  return undefined
}

export const endsWithToolResult = ({ messages }: Request): boolean =>
  messages.at(-1)?.parts.some(({ type }) => type === "tool-result") ?? false
