import * as Effect from "effect/Effect"
import type { ConfigError } from "../core/errors.ts"
import { type Source, sourceInCode } from "../home/source.ts"
import { readSettingsFile } from "../home/text.ts"
import type { Env } from "./config.ts"
import { configFile, envFile } from "./home.ts"
import { parseEnvFile } from "./variables.ts"

export interface HomeFiles {
  /** Its value is `null` if `config.yaml` is empty or missing. */
  readonly source: Source
  /** The variables of `.env`. */
  readonly saved: Env
}

/** Reads `config.yaml` and `.env`. Each parser is loaded only if its file is there. */
export const loadHomeFiles = Effect.fnUntraced(function* (
  home: string,
  shell: Env
): Effect.fn.Return<HomeFiles, ConfigError> {
  const yaml = yield* readSettingsFile(configFile(home))
  const dotenv = yield* readSettingsFile(envFile(home))
  const saved = dotenv === undefined ? {} : yield* parseEnvFile(dotenv, shell)
  if (yaml === undefined) return { source: sourceInCode(null), saved }
  const { parseYaml } = yield* Effect.promise(() => import("../home/yaml.ts"))
  return { source: yield* Effect.fromResult(parseYaml(yaml, configFile(home))), saved }
})
