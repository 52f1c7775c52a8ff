import type * as Gemini from "@google/genai"
import type { JsonObject } from "../../core/json.ts"
import type { Media, Request, Tool } from "../../core/request.ts"
import { argumentsObjectOf } from "../../core/tool-arguments.ts"
import type { Traits } from "../../providers/traits.ts"
import { assemble, endingIn } from "../assemble.ts"
import type { Dialect } from "../hand-off/dialect.ts"
import type { AssistantTurn, Turn } from "../hand-off/history.ts"
import { handOff, type Plan } from "../hand-off/index.ts"
import { isImage } from "../hand-off/media.ts"
import { isPlainId } from "../hand-off/names.ts"
import { verbatim } from "../hand-off/native.ts"
import { type Answer, type Content, textOf } from "../hand-off/parts.ts"
import { mapSchema } from "../hand-off/schemas.ts"
import { omit } from "../json.ts"
import type { Rendered, Target } from "../protocol.ts"
import { unsignedCall } from "../seals.ts"

const dialectFor = (request: Request, traits: Traits): Dialect => ({
  protocol: "gemini_native",
  acceptsId: isPlainId,
  systemTurns: "nowhere",
  inResults: (media) => traits.signed_calls === true && isImage(media) && typeof media.data === "string",
  errorFlag: true,
  // Before Gemini 3, JSON mode is rejected beside tools.
  structuredOutput: request.tools?.length && !traits.signed_calls ? "prompt" : (traits.structured_output ?? "schema"),
  maxStops: 5
})

const inlineData = ({ mediaType, data }: Media) => ({ inlineData: { mimeType: mediaType, data: String(data) } })

const contentPart = (part: Content): Gemini.Part => {
  if (part.type === "text") return { text: part.text, thoughtSignature: part.seal?.data }
  if (part.type === "opaque") return verbatim(part)
  if (typeof part.data === "string") return inlineData(part)
  return { fileData: { fileUri: part.data.href, mimeType: part.mediaType.endsWith("/*") ? undefined : part.mediaType } }
}

const modelParts = (turn: AssistantTurn, signed: boolean): Array<Gemini.Part> => {
  const firstCall = turn.parts.find((part) => part.type === "tool-call")
  return turn.parts.map((part) => {
    if (part.type === "reasoning") return { text: part.text, thought: true, thoughtSignature: part.seal?.data }
    if (part.type !== "tool-call") return contentPart(part)
    return {
      functionCall: { id: signed ? part.id : undefined, name: part.name, args: argumentsObjectOf(part) },
      thoughtSignature: part.seal?.data ?? (signed && part === firstCall ? unsignedCall : undefined)
    }
  })
}

const responsePart = ({ id, name, content, isError }: Answer, signed: boolean): Gemini.Part => {
  const media = content.filter((part) => part.type === "media")
  return {
    functionResponse: {
      id: signed ? id : undefined,
      name,
      response: { [isError ? "error" : "output"]: textOf(content, "\n") },
      parts: media.length > 0 ? media.map(inlineData) : undefined
    }
  }
}

/** Results keep a turn to themselves, because Vertex rejects text beside them. */
const contentOf = (turn: Turn, signed: boolean): Gemini.Content => {
  if (turn.role === "assistant") return { role: "model", parts: modelParts(turn, signed) }
  if (turn.role === "tool") return { role: "user", parts: turn.parts.map((answer) => responsePart(answer, signed)) }
  return { role: "user", parts: turn.parts.map(contentPart) }
}

const geminiSchema = (schema: JsonObject): JsonObject =>
  mapSchema(omit(schema, "$schema"), (node) =>
    node.const === undefined ? node : { ...omit(node, "const"), enum: [node.const] }
  )

const declaration = ({ name, description, parameters }: Tool): Gemini.FunctionDeclaration => ({
  name,
  description,
  parametersJsonSchema: geminiSchema(parameters)
})

const modes = { auto: "AUTO", none: "NONE", required: "ANY" }

const bodyOf = ({ history, tools, toolChoice, format, settings, fitting }: Plan): object => {
  const signed = fitting.traits.signed_calls === true
  const generationConfig: Gemini.GenerationConfig = {
    maxOutputTokens: settings.maxTokens,
    temperature: settings.temperature,
    topP: settings.topP,
    stopSequences: settings.stop,
    responseMimeType: format && "application/json",
    responseJsonSchema: format?.schema && geminiSchema(format.schema)
  }
  return {
    contents: history.turns.map((turn) => contentOf(turn, signed)),
    systemInstruction: history.system.parts.length > 0 ? { parts: history.system.parts.map(contentPart) } : undefined,
    tools: tools.any
      ? [{ functionDeclarations: tools.functions.map(declaration) }, ...tools.native.map(verbatim<Gemini.Tool>)]
      : undefined,
    toolConfig: toolChoice && {
      functionCallingConfig:
        typeof toolChoice === "object"
          ? { mode: "ANY", allowedFunctionNames: [toolChoice.name] }
          : { mode: modes[toolChoice] }
    },
    generationConfig
  }
}

const modelUrl = (base: string, model: string): string => {
  const versioned = URL.parse(base)?.pathname === "/" ? `${base}/v1beta` : base
  const resource = model.startsWith("tunedModels/") ? model : `models/${model}`
  return `${versioned}/${resource.split("/").map(encodeURIComponent).join("/")}`
}

export const render = (request: Request, target: Target): Rendered => {
  const plan = handOff(request, target, dialectFor(request, target.traits))
  if (plan.parallelToolCalls === false) plan.fitting.note("parallel_tool_calls left out")
  const model = plan.model.replace(/^models\//, "")
  const method = plan.stream ? "streamGenerateContent" : "generateContent"
  const wrapped = target.traits.envelope === "code_assist"
  return assemble(plan, {
    address: (base) => `${wrapped ? endingIn(base, "/v1internal") : modelUrl(base, model)}:${method}`,
    query: plan.stream ? { alt: "sse" } : undefined,
    body: bodyOf(plan),
    envelope: wrapped ? (body) => ({ model, user_prompt_id: target.session(), request: body }) : undefined
  })
}
