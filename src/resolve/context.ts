import type { Config, Entry, Env } from "../config/config.ts"
import type { Stored } from "../credentials/stored.ts"
import type { Registry } from "../providers/registry.ts"

/** All that resolution may look at. It reads no file and sends no request. */
export interface Context {
  readonly home: string | undefined
  readonly config: Config
  /** The shell's variables, under those of the home's `.env`. */
  readonly env: Env
  /** `OPENAI_API_KEY (.env)`: a variable's name, and where its value came from. */
  readonly sourceOf: (variable: string) => string
  readonly registry: Registry
  readonly stored: Stored
  /** The region of the AWS profile in use. */
  readonly awsRegion?: (() => string | undefined) | undefined
  /** The entry that the config declares under a `provider:model` name. */
  readonly declaredEntry: (name: string) => Entry | undefined
}
