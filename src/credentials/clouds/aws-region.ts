import * as Result from "effect/Result"
import { readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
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

/** The region of the AWS profile in use, read when a route first asks. The SDK is optional, and slow to load. */
export const awsRegionOf = (env: Env): (() => string | undefined) => {
  const read = () => readFileSync(env.AWS_CONFIG_FILE || join(env.HOME || homedir(), ".aws", "config"), "utf8")
  let text: string | undefined
  return () => regionIn((text ??= Result.getOrElse(Result.try(read), () => "")), env.AWS_PROFILE || "default")
}
