import { isObject, type Json, type JsonObject } from "../../core/json.ts"
import { asArray, asObject, asObjects, asString, omit } from "../json.ts"

const holdsSchemas = new Set(["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"])
const namesSchemas = new Set(["properties", "patternProperties", "$defs", "definitions"])

const mapValues = (object: JsonObject, change: (value: Json, key: string) => Json): JsonObject => {
  let changed = object
  for (const key in object) {
    const value = object[key] ?? null
    const next = change(value, key)
    if (next === value) continue
    if (changed === object) changed = { ...object }
    Reflect.set(changed, key, next)
  }
  return changed
}

/** Applies `change` to a schema and to every schema inside it, innermost first. */
export const mapSchema = (schema: JsonObject, change: (node: JsonObject) => JsonObject): JsonObject => {
  const visit = (value: Json): Json => {
    if (isObject(value)) return change(mapValues(value, visitKeyword))
    return Array.isArray(value) ? value.map(visit) : value
  }
  const visitKeyword = (value: Json, key: string): Json => {
    if (holdsSchemas.has(key)) return visit(value)
    return namesSchemas.has(key) && isObject(value) ? mapValues(value, visit) : value
  }
  return change(mapValues(schema, visitKeyword))
}

const hasType = (node: JsonObject, type: string): boolean => node.type === type || asArray(node.type).includes(type)

const definitionOf = (ref: Json | undefined, root: JsonObject): JsonObject | undefined => {
  const [, group = "", name = ""] = /^#\/(\$defs|definitions)\/([^/]+)$/.exec(asString(ref) ?? "") ?? []
  return asObject(asObject(root[group])?.[name])
}

/** The schema with a reference at its root written out. */
export const inlineRoot = (schema: JsonObject): JsonObject => {
  const definition = schema.$ref === undefined ? undefined : definitionOf(schema.$ref, schema)
  return definition === undefined ? schema : { ...definition, ...omit(schema, "$ref") }
}

/** One object that admits every variant. Wrapping the union instead would change the arguments that the tool gets. */
const flattenRoot = (root: JsonObject): JsonObject => {
  const variantsOf = (key: string) => asObjects(root[key]).map((each) => definitionOf(each.$ref, root) ?? each)
  const alternatives = [...variantsOf("anyOf"), ...variantsOf("oneOf")]
  const constraints = [root, ...variantsOf("allOf")]
  const properties = new Map<string, Map<string, Json>>()
  for (const variant of [...constraints, ...alternatives]) {
    for (const [name, schema] of Object.entries(asObject(variant.properties) ?? {})) {
      properties.set(name, (properties.get(name) ?? new Map<string, Json>()).set(JSON.stringify(schema), schema))
    }
  }
  const requires = (name: string) => (variant: JsonObject) => asArray(variant.required).includes(name)
  return {
    ...omit(root, "anyOf", "oneOf", "allOf", "not"),
    type: "object",
    properties: Object.fromEntries(
      Array.from(properties, ([name, forms]) => {
        const anyOf = [...forms.values()]
        return [name, anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {})]
      })
    ),
    required: [...properties.keys()].filter(
      (name) => constraints.some(requires(name)) || (alternatives.length > 0 && alternatives.every(requires(name)))
    )
  }
}

export const isPlainObjectSchema = (schema: JsonObject): boolean =>
  schema.type === "object" && !("anyOf" in schema || "oneOf" in schema || "allOf" in schema || "not" in schema)

/** Tool parameters as every provider takes them: an object at the root, and `items` on each array. */
export const portableParameters = (schema: JsonObject): JsonObject => {
  const root = inlineRoot(schema)
  return mapSchema(isPlainObjectSchema(root) && root.properties !== undefined ? root : flattenRoot(root), (node) =>
    hasType(node, "array") && node.items === undefined ? { ...node, items: {} } : node
  )
}

/** OpenAI's strict mode takes only closed objects whose properties are all required. */
export const openAiStrictSchema = (schema: JsonObject): JsonObject | undefined => {
  let fits = true
  mapSchema(schema, (node) => {
    const required = new Set(asArray(node.required))
    const closed = () =>
      node.additionalProperties === false &&
      Object.keys(asObject(node.properties) ?? {}).every((key) => required.has(key))
    if ("oneOf" in node || "allOf" in node || "not" in node || (hasType(node, "object") && !closed())) fits = false
    return node
  })
  return fits ? schema : undefined
}

const isRecursive = (root: JsonObject): boolean => {
  const state = new Map<JsonObject, "open" | "done">()
  const loops = (schema: JsonObject): boolean => {
    if (state.has(schema)) return state.get(schema) === "open"
    state.set(schema, "open")
    let found = false
    mapSchema(omit(schema, "$defs", "definitions"), (node) => {
      if (node.$ref !== undefined) found ||= loops(definitionOf(node.$ref, root) ?? root)
      return node
    })
    state.set(schema, "done")
    return found
  }
  return loops(root)
}

const claudeKeywords = new Set(
  "type properties required additionalProperties items enum const anyOf $ref $defs definitions title description default".split(
    " "
  )
)
const claudeFormats = new Set("date-time time date duration email hostname uri ipv4 ipv6 uuid".split(" "))

const claudeTakes = ([key, value]: readonly [string, Json]): boolean =>
  claudeKeywords.has(key) ||
  (key === "minItems" && (value === 0 || value === 1)) ||
  (key === "format" && claudeFormats.has(String(value)))

/**
 * Claude's grammar takes closed objects and few keywords, so the other constraints move into the description. It
 * cannot express recursion, a dictionary, or a value of any type.
 */
export const claudeStrictSchema = (schema: JsonObject): JsonObject | undefined => {
  let fits = !isRecursive(schema)
  const strict = mapSchema(schema, (given) => {
    const node = given.oneOf === undefined ? given : { ...omit(given, "oneOf"), anyOf: given.oneOf }
    const entries = Object.entries(omit(node, "$schema"))
    const kept: Record<string, Json> = Object.fromEntries(entries.filter(claudeTakes))
    const described = entries.filter((entry) => !claudeTakes(entry))
    if (described.length > 0) {
      kept.description = `${asString(node.description) ?? ""} ${JSON.stringify(Object.fromEntries(described))}`.trim()
    }
    if (hasType(kept, "object")) {
      if (isObject(kept.additionalProperties) || (kept.properties === undefined && kept.additionalProperties !== false))
        fits = false
      kept.additionalProperties = false
    }
    const typed = ["type", "enum", "const", "anyOf", "$ref"].some((key) => key in kept)
    if (!typed || ("anyOf" in kept && "type" in kept)) fits = false
    return kept
  })
  return fits ? strict : undefined
}
