import * as Arr from "effect/Array"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { apiModes } from "../core/api-mode.ts"
import { blankEntry, type Endpoint, type Entry, type ModelSettings, slug } from "./config.ts"
import { child, describe, isBlank, isMapping, items, members, readBlock, readValue, warn } from "./reader.ts"
import type { Block, BlockOptions, Node, Reader } from "./reader.ts"
import * as Input from "./schema.ts"
import { keySpellings, snakeCase, valueSpellings } from "./spellings.ts"

type Fields = typeof Input.EntryFields.Type

const reveal = (secret: string | Redacted.Redacted<string>): string =>
  typeof secret === "string" ? secret : Redacted.value(secret)

const filled = <A>(list: ReadonlyArray<A>): ReadonlyArray<A> | undefined => (list.length > 0 ? list : undefined)

const toEntry = (at: string, { values, origin, faults }: Omit<Block<Fields>, "nested">): Entry => {
  const { api_key = [], key_env = [], key_cmd, extra_headers, provider, model, ...rest } = values
  const keys = Arr.ensure(api_key)
    .map(reveal)
    .filter((key) => !isBlank(key))
  const headers = Object.entries(extra_headers ?? {}).map(([name, value]) => [name.toLowerCase(), reveal(value).trim()])
  return {
    ...rest,
    provider: provider?.toLowerCase() === "auto" ? undefined : provider,
    // Some routers have a model that is really named `auto`, so it means "unset" only where no provider is named.
    model: model === "auto" && provider === undefined && rest.base_url === undefined ? undefined : model,
    api_key: filled(keys.map((key) => Redacted.make(key))),
    key_env: filled(
      Arr.ensure(key_env)
        .flatMap((names) => names.split(/[\s,]+/))
        .filter(Boolean)
    ),
    key_cmd: key_cmd === undefined ? undefined : Redacted.make(key_cmd),
    extra_headers: headers.length > 0 ? Redacted.make(Object.fromEntries(headers)) : undefined,
    at,
    origin,
    faults
  }
}

/** `api` has been used for the URL, the protocol and the key. Its value tells which, and else the block does. */
const spellingsWithApi = (node: Node, spellings: ReadonlyMap<string, string>, otherwise: string) => {
  const { value } = child(node, "api")
  if (typeof value !== "string") return spellings
  const word = snakeCase(value)
  const isMode = apiModes.some((mode) => mode === (valueSpellings.get(word) ?? word))
  return new Map([...spellings, ["api", isMode ? "api_mode" : value.includes("://") ? "base_url" : otherwise]])
}

/** A route written as a map, or as one string, which is kept as its model for the resolver to split. */
export const readEntry = (
  reader: Reader,
  node: Node,
  options: BlockOptions = {}
): { readonly entry: Entry; readonly nested: (key: string) => Node } => {
  const at = describe(reader, node.path)
  if (!isMapping(node.value) && !Array.isArray(node.value) && !isBlank(node.value)) {
    const { values, faults } = readBlock(reader, { path: node.path, value: { model: node.value } }, Input.EntryFields)
    return { entry: toEntry(at, { values, faults, origin: { model: at } }), nested: (key) => child(node, key) }
  }
  const spellings = spellingsWithApi(node, options.spellings ?? keySpellings.entry, "api_key")
  const block = readBlock(reader, node, Input.EntryFields, { ...options, spellings })
  return { entry: toEntry(at, block), nested: block.nested }
}

/** `- openrouter: some/model`, which is what `provider:model` becomes with a space after the colon. */
const joinedPair = (node: Node): Node => {
  const [pair, second] = isMapping(node.value) ? Object.entries(node.value) : []
  if (pair === undefined || second !== undefined || typeof pair[1] !== "string") return node
  const key = snakeCase(pair[0])
  return key in Input.EntryFields.fields || keySpellings.entry.has(key) ? node : { ...node, value: pair.join(":") }
}

export const readEntries = (reader: Reader, nodes: ReadonlyArray<Node>): ReadonlyArray<Entry> =>
  nodes.flatMap((node, position) => {
    if (isBlank(node.value)) return []
    const { entry } = readEntry(reader, joinedPair(node), { nested: ["name", "label"] })
    return Object.keys(entry.origin).length === 0 ? [] : [{ ...entry, position }]
  })

/** The upper entry's fields, and the lower's where it has none. */
export const overlay = (lower: Entry, upper: Entry): Entry => ({
  ...lower,
  ...Object.fromEntries(Object.entries(upper).filter(([, value]) => value !== undefined)),
  origin: { ...lower.origin, ...upper.origin },
  faults: {
    ...Object.fromEntries(Object.entries(lower.faults).filter(([key]) => upper.origin[key] === undefined)),
    ...upper.faults
  }
})

/** An entry without some of its fields. */
export const without = (entry: Entry, keys: ReadonlyArray<string>): Entry => {
  const keep = <A>(record: Readonly<Record<string, A>>) =>
    Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)))
  return { ...keep({ ...entry }), at: entry.at, origin: keep(entry.origin), faults: keep(entry.faults) }
}

const readModels = (reader: Reader, node: Node): ReadonlyMap<string, ModelSettings> => {
  const named = isMapping(node.value)
    ? members(reader, node)
    : items(node).map((item) => {
        const id = isMapping(item.value) ? ["id", "name", "model"].map((key) => child(item, key)) : [item]
        const found = id.find(({ value }) => !isBlank(value))
        return [found && readValue(reader, found, Schema.String), item] as const
      })
  const options = { spellings: keySpellings.endpoint, shared: true }
  return new Map(
    named.flatMap(([id, item]) => {
      if (id === undefined) return []
      return [[id, isMapping(item.value) ? readBlock(reader, item, Input.ModelSettings, options).values : {}] as const]
    })
  )
}

const readEndpoint = (reader: Reader, node: Node, key: string | undefined): Endpoint | undefined => {
  const spellings = spellingsWithApi(node, keySpellings.endpoint, "base_url")
  const body = typeof node.value === "string" ? { ...node, value: { base_url: node.value } } : node
  const block = readBlock(reader, body, Input.EndpointFields, { spellings, nested: ["models"] })
  const { name = key, enabled = true, default_model, ...values } = block.values
  if (name === undefined) {
    warn(reader, node, "is ignored, as it has no name. Add name: to it.")
    return undefined
  }
  const entry = toEntry(describe(reader, node.path), { ...block, values })
  return {
    ...overlay(entry, { ...blankEntry(entry.at), model: default_model, origin: { model: block.origin.default_model } }),
    name: slug(key ?? name),
    provider: name,
    enabled,
    models: readModels(reader, block.nested("models"))
  }
}

/** The endpoints of `providers`, then of `custom_providers`. Each is taken as a map or as a list. */
export const readEndpoints = (reader: Reader, sections: ReadonlyArray<Node>): ReadonlyMap<string, Endpoint> => {
  const endpoints = new Map<string, Endpoint>()
  for (const section of sections) {
    const isList = Array.isArray(section.value) || typeof child(section, "name").value === "string"
    const declared = isList ? items(section).map((item) => [undefined, item] as const) : members(reader, section)
    for (const [key, node] of declared) {
      const endpoint = isBlank(node.value) ? undefined : readEndpoint(reader, node, key?.replace(/^custom:/i, ""))
      if (endpoint === undefined) continue
      const first = endpoints.get(endpoint.name)
      if (first?.name !== endpoint.name) endpoints.set(endpoint.name, endpoint)
      else if (first.base_url === endpoint.base_url) {
        // Hermes's picker writes one entry for each model of an endpoint.
        const models = new Map([...endpoint.models, ...first.models])
        endpoints.set(endpoint.name, { ...first, ...overlay(endpoint, first), models })
      } else warn(reader, node, `is ignored, as ${first.at} has the same name. Rename or remove one of them.`)
    }
  }
  for (const endpoint of endpoints.values()) {
    const displayName = slug(endpoint.provider ?? endpoint.name)
    if (!endpoints.has(displayName)) endpoints.set(displayName, endpoint)
  }
  return endpoints
}
