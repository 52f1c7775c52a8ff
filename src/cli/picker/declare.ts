import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { isDeepStrictEqual } from "node:util"
import { configFile } from "../../config/home.ts"
import { child, isMapping } from "../../config/reader.ts"
import { setValue } from "../../config/splice.ts"
import { readSettingsFile } from "../../config/text.ts"
import { parseYaml } from "../../config/yaml.ts"
import { ConfigError, type StorageError } from "../../core/errors.ts"
import { replaceText, withFileLock } from "../../home/files.ts"
import type { Pin } from "../../resolve/route.ts"

const entriesOf = (value: unknown) => (isMapping(value) ? value : {})

/** Adds an endpoint under `providers`. The edit is kept only if all else then reads as it did. */
export const declareEndpoint = (
  home: string,
  name: string,
  { baseUrl, apiMode }: Pin
): Effect.Effect<void, ConfigError | StorageError> => {
  const file = configFile(home)
  const endpoint = { base_url: baseUrl, ...(apiMode && { api_mode: apiMode }) }
  const edit = Effect.gen(function* () {
    const before = (yield* readSettingsFile(file)) ?? ""
    const { value } = yield* Effect.fromResult(parseYaml(before, file))
    const providers = child({ path: [], value }, "providers").value ?? {}
    const wanted = { ...entriesOf(value), providers: { ...entriesOf(providers), [name]: endpoint } }
    const after = setValue(before, ["providers", name], endpoint)
    if (!isMapping(providers) || !isDeepStrictEqual(Result.getOrUndefined(parseYaml(after, file))?.value, wanted)) {
      return yield* new ConfigError({ file, message: `Add ${name} under providers by hand. ${file} is unchanged.` })
    }
    yield* replaceText(file, after, { keepMode: true })
  })
  return withFileLock(file, edit)
}
