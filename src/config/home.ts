import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import type { Env } from "./config.ts"

const userFolder = (env: Env): string => env.HOME || homedir()

/** Expands a leading `~`, which a shell leaves alone inside quotes and a service manager always does. */
export const expandTilde = (path: string, env: Env): string => path.replace(/^~(?=$|[\\/])/, () => userFolder(env))

/** The folder that holds the config. It need not exist. */
export const findHome = (given: string | undefined, env: Env): string => {
  const named = given?.trim() || env.LOCUM_HOME?.trim() || env.HERMES_HOME?.trim()
  if (named) return resolve(expandTilde(named, env))
  const own = join(userFolder(env), ".locum")
  const hermes = join(userFolder(env), ".hermes")
  return !existsSync(own) && existsSync(hermes) ? hermes : own
}

export const configFile = (home: string): string => join(home, "config.yaml")

export const envFile = (home: string): string => join(home, ".env")
