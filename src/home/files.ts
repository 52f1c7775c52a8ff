import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { statSync } from "node:fs"
import { mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises"
import { dirname } from "node:path"
import { StorageError } from "../core/errors.ts"

const PRIVATE = 0o600
/** A holder that has not touched its lock for this long is taken to be dead. */
const STALE_LOCK_MILLIS = 5_000
const LOCK_POLL_MILLIS = 25
const RECENT_MILLIS = 10

const attempt = <A>(file: string, reason: StorageError["reason"], run: () => Promise<A>) =>
  Effect.tryPromise({
    try: run,
    catch: (cause) => {
      const detail = cause instanceof Error ? cause.message : String(cause)
      return new StorageError({ file, reason, message: `Could not ${reason} ${file}: ${detail}` })
    }
  })

const unlessCode =
  (code: string) =>
  (cause: unknown): undefined => {
    if (Predicate.hasProperty(cause, "code") && cause.code === code) return undefined
    throw cause
  }
const unlessMissing = unlessCode("ENOENT")

/** Changes whenever the file does. */
export const fileStamp = (file: string): string => {
  try {
    const found = statSync(file, { throwIfNoEntry: false })
    return found === undefined ? "missing" : `${found.ino}:${found.size}:${found.ctimeMs}`
  } catch {
    return "unreadable"
  }
}

let replacements = 0

/** For a busy process: a stamp that sees this process's writes at once, and another's within a few milliseconds. */
export const recentStamp = (file: string): (() => string) => {
  let taken = { stamp: "", at: -Infinity, replacements }
  return () => {
    const at = performance.now()
    if (at - taken.at > RECENT_MILLIS || taken.replacements !== replacements) {
      taken = { stamp: fileStamp(file), at, replacements }
    }
    return taken.stamp
  }
}

/** The file's text, or `undefined` if there is no such file. */
export const readText = (file: string): Effect.Effect<string | undefined, StorageError> =>
  attempt(file, "read", () => readFile(file, "utf8").catch(unlessMissing))

/**
 * Replaces a file in one step, so that a crash or a full disk leaves the old one whole. A symbolic link is followed.
 * The caller holds the file's lock. The file gets mode 0600, unless `keepMode` is set and it exists.
 */
export const replaceText = (
  file: string,
  text: string,
  options?: { readonly keepMode?: boolean }
): Effect.Effect<void, StorageError> =>
  Effect.uninterruptible(
    attempt(file, "write", async () => {
      const target = (await realpath(file).catch(unlessMissing)) ?? file
      const existing = options?.keepMode ? await stat(target).catch(unlessMissing) : undefined
      // One name, so that what a killed writer left behind, secrets and all, goes with the next write.
      const temporary = `${target}.locum-tmp`
      try {
        await rm(temporary, { force: true })
        await writeFile(temporary, text, { flag: "wx", mode: existing?.mode ?? PRIVATE, flush: true })
        await rename(temporary, target)
        replacements++
      } finally {
        await rm(temporary, { force: true })
      }
    })
  )

/** Runs an effect while no other fiber or process holds the file's lock. Creates the file's folder if need be. */
export const withFileLock = <A, E, R>(
  file: string,
  effect: Effect.Effect<A, E, R>,
  options?: { readonly waitMillis?: number }
): Effect.Effect<A, E | StorageError, R> =>
  Effect.acquireUseRelease(
    attempt(file, "lock", () => acquireLock(file, options?.waitMillis ?? 30_000)),
    () => effect,
    (release) => Effect.ignore(Effect.tryPromise(() => release()))
  )

type Release = () => Promise<void>

const acquireLock = async (file: string, waitMillis: number): Promise<Release> => {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  for (let waited = 0; waited <= waitMillis; waited += LOCK_POLL_MILLIS) {
    // Breaking a dead holder's lock takes two steps, so waiters go through a turnstile, or two of them could win.
    const leaveTurnstile = await tryLock(`${file}.turn`)
    const release = leaveTurnstile && (await tryLock(file).finally(() => leaveTurnstile().catch(() => {})))
    if (release) return release
    await new Promise((resume) => setTimeout(resume, LOCK_POLL_MILLIS * (0.5 + Math.random())))
  }
  throw new Error("another process is holding the lock")
}

/** The library's own retries are not used, as they would also wait out a read-only folder. */
const tryLock = async (file: string): Promise<Release | undefined> => {
  const { default: lockfile } = await import("proper-lockfile")
  // The default `onCompromised` throws from a timer, which would end the process.
  const options = { realpath: false, stale: STALE_LOCK_MILLIS, onCompromised: () => {} }
  return lockfile.lock(file, options).catch(unlessCode("ELOCKED"))
}
