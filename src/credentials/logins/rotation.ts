import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Equal from "effect/Equal"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { StorageError } from "../../core/errors.ts"
import type { Failure } from "../../core/failure.ts"
import { fileStamp, withFileLock } from "../../home/files.ts"
import type { Env, LoginCredential } from "../credential.ts"
import { type Lease, type Source, supersedes } from "../issuer.ts"
import { storeFile } from "../paths.ts"
import type { Tokens } from "../store.ts"
import { openSlot, type Slot } from "./slot.ts"

const SAVE_AGAIN = Schedule.spaced("1 second")

interface Login {
  readonly home: string
  readonly credential: LoginCredential
  readonly scope: Scope.Scope
  readonly redeem: (tokens: Tokens, env: Env) => Effect.Effect<Tokens, Failure>
  readonly leaseOf: (tokens: Tokens) => Lease
  readonly signedOut: Failure
}

const asFailure = (error: Failure | StorageError): Failure =>
  error instanceof StorageError
    ? { kind: error.reason === "damaged" ? "auth" : "transient", message: error.message }
    : error

/** A saved login whose refresh token can be spent only once, by whichever process comes first. */
export const rotatingSource = ({ home, credential, scope, redeem, leaseOf, signedOut }: Login): Source => {
  const store = storeFile(home)
  let seen: { readonly file: string; readonly stamp: string; readonly lease: Lease } | undefined
  /** A refresh whose tokens the disk would not take. They exist here and nowhere else. */
  let unsaved: { readonly lease: Lease; readonly error: StorageError } | undefined

  const open = Effect.flatMap(openSlot(home, credential), (slot) =>
    slot === undefined ? Effect.fail(signedOut) : Effect.succeed(slot)
  )

  const current = Effect.suspend(() => {
    if (unsaved !== undefined) return Effect.succeed(unsaved.lease)
    const file = seen?.file ?? store
    const stamp = file === store ? fileStamp(store) : `${fileStamp(store)} ${fileStamp(file)}`
    if (seen?.stamp === stamp) return Effect.succeed(seen.lease)
    return open.pipe(
      Effect.map((slot) => (seen = { file: slot.file, stamp, lease: leaseOf(slot.tokens) }).lease),
      // A file that is damaged, or that its owner is half-way through writing, does not end a login in use.
      Effect.catch((error) =>
        error instanceof StorageError && seen !== undefined ? Effect.succeed(seen.lease) : Effect.fail(asFailure(error))
      )
    )
  })

  /** Whatever replaced the spent token meanwhile is a newer login, and stays. */
  const save = (slot: Slot, fresh: Tokens) =>
    slot.update((tokens) => (Equal.equals(tokens.refresh, slot.tokens.refresh) ? fresh : tokens))

  const saveEventually = (slot: Slot, fresh: Tokens) =>
    Effect.interruptible(Effect.retry(save(slot, fresh), SAVE_AGAIN)).pipe(
      Effect.onInterrupt(() =>
        Effect.catch(save(slot, fresh), (error) =>
          Effect.logError(`The refreshed ${credential.provider} login could not be saved. ${error.message}`)
        )
      ),
      Effect.ensuring(Effect.sync(() => (unsaved = undefined)))
    )

  /** Runs under the lock. It goes on holding it until the tokens are saved, as the stored ones are spent by then. */
  const rotate = Effect.fnUntraced(function* (
    stale: Lease | undefined,
    env: Env,
    deliver: (lease: Lease) => Effect.Effect<unknown>
  ) {
    const slot = yield* open
    const stored = leaseOf(slot.tokens)
    if (supersedes(stored, stale, yield* Clock.currentTimeMillis)) return stored
    // Writing the file back unchanged shows that the result can be stored, before the token is spent.
    yield* slot.update((tokens) => tokens)
    const outcome = yield* Effect.result(redeem(slot.tokens, env))
    if (outcome._tag === "Failure") {
      // The owner of a borrowed login does not take our lock, and may have got there first.
      const latest = leaseOf((yield* open).tokens)
      return supersedes(latest, stored, yield* Clock.currentTimeMillis) ? latest : yield* Effect.fail(outcome.failure)
    }
    const lease = leaseOf(outcome.success)
    yield* Effect.catch(save(slot, outcome.success), (error) => {
      unsaved = { lease, error }
      return Effect.andThen(deliver(lease), saveEventually(slot, outcome.success))
    })
    return lease
  }, Effect.uninterruptible)

  const refresh = Effect.fnUntraced(function* (stale: Lease | undefined, env: Env) {
    if (unsaved !== undefined) return yield* unsaved.error
    const { lock } = yield* open
    const result = yield* Deferred.make<Lease, Failure | StorageError>()
    const rotation = rotate(stale, env, (lease) => Deferred.succeed(result, lease))
    yield* Effect.forkIn(Deferred.into(withFileLock(lock, rotation), result), scope)
    return yield* Deferred.await(result)
  }, Effect.mapError(asFailure))

  return { current: () => current, refresh }
}
