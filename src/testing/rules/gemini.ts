import { isObject, type JsonObject } from "../../core/json.ts"
import type { Call } from "../call.ts"
import { type Field, isList, isSet, list, object, objects, string } from "../json.ts"
import type { Signer } from "../signer.ts"
import { geminiVersion, isVertex } from "../wire/gemini.ts"
import { all, first, type Rule, subschemas, unknownField, type Verdict, words } from "./rule.ts"

const fields = words(
  "cachedContent contents generationConfig labels model safetySettings serviceTier store systemInstruction toolConfig tools"
)

const schemaFields = words(`
  anyOf default description enum example format items maxItems maxLength maxProperties maximum minItems minLength
  minProperties minimum nullable pattern properties propertyOrdering required title type`)

const validatorBypasses = words("skip_thought_signature_validator context_engineering_is_the_way_to_go")

const unknownName = (name: string, at: string): string =>
  `Invalid JSON payload received. Unknown name "${name}" at '${at}': Cannot find field.`

const partsWith = (field: string, content: JsonObject = {}): ReadonlyArray<JsonObject> =>
  objects(content.parts)
    .filter((part) => isSet(part[field]))
    .map((part) => object(part[field]))

const eachPart =
  (judge: (part: JsonObject, at: string, call: Call) => Verdict): Rule =>
  (call) =>
    first(objects(call.body.contents), ({ parts }, index) =>
      first(objects(parts), (part, position) => judge(part, `contents[${index}].parts[${position}]`, call))
    )

const isBefore3 = (model: string): boolean => (geminiVersion(model) ?? 300) < 300

const wellFormed: Rule = ({ body, path, stream }) => {
  const extra = unknownField(body, fields)
  if (extra) return unknownName(extra, "")
  if (stream && !/[?&]alt=sse/.test(path)) return "This fake streams only with alt=sse."
  if (list(body.contents).length === 0) return "GenerateContentRequest.contents: contents is not specified"
  return first(objects(body.contents), ({ role = "user", parts }, index) => {
    if (role !== "user" && role !== "model") return "Please use a valid role: user, model."
    return (
      list(parts).length === 0 && `GenerateContentRequest.contents[${index}].parts: contents.parts must not be empty.`
    )
  })
}

const noEmptyText = eachPart(
  ({ text, thoughtSignature }) =>
    text === "" && !isSet(thoughtSignature) && "Unable to submit request because it must have a text parameter."
)

const callsAnswered: Rule = ({ body }) => {
  const contents = objects(body.contents)
  return first(contents, (content, index) => {
    const previous = contents[index - 1]
    const calls = partsWith("functionCall", previous).length
    const responses = partsWith("functionResponse", content).length
    if (partsWith("functionCall", content).length > 0 && (previous === undefined || previous.role === "model")) {
      return "Please ensure that function call turn comes immediately after a user turn or after a function response turn."
    }
    if (responses > 0 && calls === 0) {
      return "Please ensure that function response turn comes immediately after a function call turn."
    }
    return (
      responses !== calls &&
      "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn."
    )
  })
}

const endsWithUser: Rule = (call) => {
  const last = objects(call.body.contents).at(-1)
  const mixed = partsWith("functionResponse", last).length > 0 && partsWith("text", last).length > 0
  return (last?.role === "model" || (mixed && isVertex(call))) && "Requests ending with a model turn are not supported."
}

const wellFormedResponses = eachPart(({ functionResponse }, at, { model }) => {
  if (!isObject(functionResponse)) return undefined
  if (string(functionResponse.name) === "") return `${at}.function_response.name: Name cannot be empty.`
  if (!isObject(functionResponse.response)) {
    return `Invalid value at '${at}.function_response.response' (type.googleapis.com/google.protobuf.Struct)`
  }
  return (
    isSet(functionResponse.parts) &&
    isBefore3(model) &&
    "Multimodal function responses are not supported for this model."
  )
})

const noIdsOnOlderVertex = eachPart(
  ({ functionCall, functionResponse }, at, call) =>
    isVertex(call) && isBefore3(call.model) && "id" in object(functionCall ?? functionResponse) && unknownName("id", at)
)

export const badThoughtSignature = (
  signer: Signer,
  { signature, functionName, required }: { signature: Field; functionName: string; required: boolean }
): Verdict => {
  const given = string(signature)
  if (given === "") return required && `Function call \`${functionName}\` is missing a thought_signature.`
  // The field is bytes, so some clients encode the bypass.
  const bypassed = validatorBypasses.has(given) || validatorBypasses.has(Buffer.from(given, "base64").toString())
  return !bypassed && signer.check(given, functionName) !== "valid" && "Corrupted thought signature."
}

const callsSigned: Rule = ({ body, model, signer }) => {
  const contents = objects(body.contents)
  const turnStart = contents.findLastIndex(
    (content) => content.role !== "model" && partsWith("text", content).length > 0
  )
  const modern = (geminiVersion(model) ?? 0) >= 300
  return first(contents, (content, index) => {
    const parts = objects(content.parts)
    const firstCall = parts.find((part) => isSet(part.functionCall))
    return first(parts, (part) =>
      badThoughtSignature(signer, {
        signature: part.thoughtSignature,
        functionName: string(object(part.functionCall).name),
        required: modern && part === firstCall && index > turnStart
      })
    )
  })
}

const badSchema = (field: Field, at: string): Verdict => {
  const schema = object(field)
  const extra = isList(schema.type) ? "type" : unknownField(schema, schemaFields)
  if (extra) return unknownName(extra, at)
  if (list(schema.enum).some((value) => typeof value !== "string")) return `Invalid value at '${at}.enum' (TYPE_STRING)`
  return first(subschemas(schema), (child) => badSchema(child, at))
}

const declarations: Rule = ({ body }) =>
  first(
    objects(body.tools).flatMap((tool) => objects(tool.functionDeclarations)),
    ({ name, parameters, parametersJsonSchema }, index) => {
      const at = `tools[0].function_declarations[${index}]`
      if (!/^[A-Za-z_][\w.:-]{0,127}$/.test(string(name))) return `${at}.name: Invalid function name.`
      return isSet(parameters) && isSet(parametersJsonSchema)
        ? `${at}: parameters and parameters_json_schema must not both be set.`
        : badSchema(parameters, `${at}.parameters`)
    }
  )

const budgetFits = (model: string, budget: number): boolean => {
  if (budget === -1) return true
  if (model.includes("-pro")) return budget >= 128 && budget <= 32768
  return budget === 0 || (budget >= (model.includes("-lite") ? 512 : 0) && budget <= 24576)
}

const levelsOf = (model: string, version: number): string => {
  if (version < 300) return ""
  if (model.includes("-pro") && version === 300) return "low high"
  if (model.includes("-flash") && version <= 306) return "minimal low medium high"
  return version >= 400 ? "low medium high xhigh" : "low medium high"
}

const thinkingSuitsTheModel: Rule = ({ model, body }) => {
  const config = object(body.generationConfig).thinkingConfig
  const { thinkingBudget: budget, thinkingLevel: level } = object(config)
  const version = geminiVersion(model)
  if (isSet(budget) && isSet(level)) return "You can only set only one of thinking budget and thinking level."
  if (version === undefined || !isSet(config)) return undefined
  if (version < 205) return "Thinking is not supported by this model."
  if (typeof budget === "number") return !budgetFits(model, budget) && `The thinking budget ${budget} is invalid.`
  return (
    isSet(level) &&
    !words(levelsOf(model, version)).has(string(level).toLowerCase()) &&
    `Thinking level ${string(level)} is not supported for this model.`
  )
}

export const geminiRules: Rule = all(
  wellFormed,
  noEmptyText,
  callsAnswered,
  endsWithUser,
  wellFormedResponses,
  noIdsOnOlderVertex,
  callsSigned,
  declarations,
  ({ body }) => badSchema(object(body.generationConfig).responseSchema, "generation_config.response_schema"),
  thinkingSuitsTheModel
)
