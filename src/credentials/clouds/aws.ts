import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { createHash, createHmac, type Hash, type Hmac } from "node:crypto"
import type { WireRequest } from "../../core/http.ts"
import type { Env } from "../credential.ts"
import { inMemory, type Source } from "../issuer.ts"
import { askSdk, loadSdk } from "./sdk.ts"

const variables = [
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
  "AWS_PROFILE",
  "AWS_SHARED_CREDENTIALS_FILE",
  "AWS_CONFIG_FILE"
]

interface Identity {
  readonly accessKeyId: string
  readonly secretAccessKey: string
  readonly sessionToken?: string | undefined
  readonly expiration?: Date | undefined
}

type Bytes = string | ArrayBuffer | ArrayBufferView

const toInput = (data: Bytes) => {
  if (typeof data === "string") return data
  return ArrayBuffer.isView(data) ? Buffer.from(data.buffer, data.byteOffset, data.byteLength) : Buffer.from(data)
}

/** The signer leaves its hash to the caller. */
class Sha256 {
  readonly #hash: Hash | Hmac
  constructor(key?: Bytes) {
    this.#hash = key === undefined ? createHash("sha256") : createHmac("sha256", toInput(key))
  }
  update(data: Bytes) {
    this.#hash.update(toInput(data))
  }
  async digest() {
    return this.#hash.digest()
  }
}

/** The SDK reads only the process's own variables, so those of the home's `.env` are handed to it. */
const identityFrom = Effect.fnUntraced(function* (env: Env, region: string) {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_PROFILE: profile } = env
  // A profile beats keys, as it does in the SDK.
  if (accessKeyId && secretAccessKey && !profile) {
    return { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined }
  }
  const { defaultProvider } = yield* loadSdk(
    "@aws-sdk/credential-provider-node",
    () => import("@aws-sdk/credential-provider-node")
  )
  const chain = defaultProvider({
    profile: profile || undefined,
    filepath: env.AWS_SHARED_CREDENTIALS_FILE || undefined,
    configFilepath: env.AWS_CONFIG_FILE || undefined,
    ignoreCache: true,
    parentClientConfig: { region }
  })
  return yield* askSdk("AWS credentials", () => chain())
})

export const awsSource = (audience: string | undefined): Source =>
  inMemory(
    Effect.fnUntraced(function* (env) {
      const region = audience ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1")
      const { SignatureV4 } = yield* loadSdk("@smithy/signature-v4", () => import("@smithy/signature-v4"))
      const credentials: Identity = yield* identityFrom(env, region)
      const signer = new SignatureV4({ service: "bedrock", region, credentials, sha256: Sha256 })

      const sign = Effect.fnUntraced(function* (request: WireRequest) {
        const { protocol, hostname, host, pathname: path, searchParams } = new URL(request.url)
        const query = Object.fromEntries([...searchParams.keys()].map((name) => [name, searchParams.getAll(name)]))
        const { method, body } = request
        const unsigned = { method, protocol, hostname, path, query, body, headers: { ...request.headers, host } }
        const signingDate = new Date(yield* Clock.currentTimeMillis)
        const { headers } = yield* askSdk("an AWS signature", () => signer.sign(unsigned, { signingDate }))
        return { ...request, headers }
      })

      const secrets = [credentials.secretAccessKey, credentials.sessionToken].flatMap((secret) =>
        secret ? [Redacted.make(secret)] : []
      )
      return { grant: { sign, secrets }, expiresAt: credentials.expiration?.getTime() }
    }),
    variables
  )
