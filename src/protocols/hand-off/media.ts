import type { Media, Text } from "../../core/request.ts"
import type { HttpMode } from "./dialect.ts"

export const pdf = "application/pdf"

const commonImages = ["image/jpeg", "image/png", "image/gif", "image/webp"] as const

export const isCommonImage = (type: string): type is (typeof commonImages)[number] =>
  commonImages.some((known) => known === type)

export const isImage = (media: Media): boolean => media.mediaType.startsWith("image/")

export const chatAudioFormats: ReadonlyMap<string, "wav" | "mp3"> = new Map([
  ["audio/wav", "wav"],
  ["audio/x-wav", "wav"],
  ["audio/mp3", "mp3"],
  ["audio/mpeg", "mp3"]
])

export const bedrockDocumentFormats: ReadonlyMap<string, string> = new Map([
  [pdf, "pdf"],
  ["application/msword", "doc"],
  ["application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"],
  ["application/vnd.ms-excel", "xls"],
  ["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"]
])

const isTextual = (type: string): boolean => /^text\/|^application\/(?:.*\+)?(?:json|xml|yaml)$/.test(type)

const carries: Record<HttpMode, (type: string, inline: boolean) => boolean> = {
  chat_completions: (type, inline) =>
    type.startsWith("image/") || (inline && (type === pdf || chatAudioFormats.has(type))),
  codex_responses: (type, inline) => !/^(?:audio|video)\//.test(type) && !(inline && isTextual(type)),
  anthropic_messages: (type, inline) =>
    type === pdf || isCommonImage(type) || type === (inline ? "text/plain" : "image/*"),
  gemini_native: (type, inline) => !(inline && isTextual(type)),
  bedrock_converse: (type, inline) => inline && (isCommonImage(type) || bedrockDocumentFormats.has(type))
}

/** How the base64 of each image format begins. */
const signatures = [
  ["/9j/", "image/jpeg"],
  ["iVBORw0KGg", "image/png"],
  ["R0lGOD", "image/gif"],
  ["UklGR", "image/webp"]
] as const

/** The media with a plain, true type: Anthropic rejects an image whose stated type is not that of its bytes. */
export const identify = (media: Media): Media => {
  const stated = media.mediaType.replace(/;.*/s, "").trim().toLowerCase().replace("image/jpg", "image/jpeg")
  const { data } = media
  const sniffed =
    typeof data === "string" && stated.startsWith("image/")
      ? signatures.find(([start]) => data.startsWith(start))?.[1]
      : undefined
  const mediaType = sniffed ?? stated
  return mediaType === media.mediaType ? media : { ...media, mediaType }
}

/** A file that any model can be given as text. */
export const isInlineText = (media: Media): boolean => typeof media.data === "string" && isTextual(media.mediaType)

export const isCarried = (media: Media, protocol: HttpMode): boolean =>
  carries[protocol](media.mediaType, typeof media.data === "string")

export const decodeText = (base64: string): string => Buffer.from(base64, "base64").toString()

/** A text file that the protocol has no block for becomes text. */
export const fitMedia = (original: Media, protocol: HttpMode): Media | Text => {
  const media = identify(original)
  if (typeof media.data !== "string" || !isInlineText(media) || isCarried(media, protocol)) return media
  return { type: "text", text: `[${media.fileName ?? "Attached file"}]\n${decodeText(media.data)}` }
}

export const urlOf = ({ data, mediaType }: Media): string =>
  typeof data === "string" ? `data:${mediaType};base64,${data}` : data.href
