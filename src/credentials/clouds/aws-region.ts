import * as Effect from "effect/Effect"
import { homedir } from "node:os"
import { join } from "node:path"
import { readText } from "../../home/files.ts"
import type { Env } from "../credential.ts"

const regionIn = (text: string, profile: string): string | undefined => {
  let section: string | undefined
  for (const line of text.split("\n")) {
    const heading = /^\s*\[\s*(?:profile\s+["']?([^\]"'\s]+)["']?|(default)|[^\]]*)\s*\]/.exec(line)
    if (heading !== null) section = heading[1] ?? heading[2]
    // An indented line belongs to the setting above it.
    const region = section === profile ? /^region\s*=\s*([\w-]+)/.exec(line)?.[1] : undefined
    if (region !== undefined) return region
  }
  return undefined
}

/** The region of the AWS profile in use. It is read here because the SDK is optional, and slow to load. */
export const readAwsRegion = (env: Env): Effect.Effect<string | undefined> =>
  readText(env.AWS_CONFIG_FILE || join(env.HOME || homedir(), ".aws", "config")).pipe(
    Effect.map((text = "") => regionIn(text, env.AWS_PROFILE || "default")),
    Effect.orElseSucceed(() => undefined)
  )
