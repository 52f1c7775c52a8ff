import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Transport } from "../transport/Transport.ts"
import type { Credential, ExpiringCredential } from "./credential.ts"
import { inMemory, type Issuer, makeIssuer, type Source } from "./issuer.ts"

interface Host {
  readonly home: string | undefined
  readonly transport: Transport["Service"]
  readonly scope: Scope.Scope
  readonly onRefresh: (credential: Credential) => Effect.Effect<void>
}

const loadSource = async (credential: ExpiringCredential, { home, transport, scope }: Host): Promise<Source> => {
  switch (credential.type) {
    case "command": {
      const { runCommand } = await import("./command.ts")
      return inMemory((env) => runCommand(credential, env))
    }
    case "login":
      return (await import("./logins/source.ts")).loginSource(credential, { home, transport, scope })
    case "aws":
      return (await import("./clouds/aws.ts")).awsSource(credential.audience)
    case "entra":
      return (await import("./clouds/entra.ts")).entraSource(credential.audience)
    case "google":
      return (await import("./clouds/google.ts")).googleSource(credential.audience)
  }
}

/** One issuer for each credential, however many routes and config reloads describe it. */
export const makeIssuers = (host: Host): ((credential: ExpiringCredential) => Effect.Effect<Issuer>) => {
  const issuers = new Map<string, Promise<Issuer>>()
  const load = async (credential: ExpiringCredential) =>
    makeIssuer(
      await loadSource(credential, host),
      host.scope,
      Effect.suspend(() => host.onRefresh(credential))
    )
  return (credential) =>
    Effect.promise(() => {
      const issuer = issuers.get(credential.id) ?? load(credential)
      issuers.set(credential.id, issuer)
      return issuer
    })
}
