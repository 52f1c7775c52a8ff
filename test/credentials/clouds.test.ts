import { BedrockRuntimeClient, ConverseCommand } from "@aws-sdk/client-bedrock-runtime"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as TestClock from "effect/testing/TestClock"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest"
import { cloudCredential } from "../../src/credentials/describe.ts"
import { grant, renew, token, tokenOf } from "./runtime.ts"
import { makeWorld } from "./world.ts"

// The SDKs read the process's own variables, which could lead them off this machine.
beforeEach(() => {
  for (const name of Object.keys(process.env)) {
    if (/^(AWS|AZURE|GOOGLE)_|_PROXY$/i.test(name)) vi.stubEnv(name, undefined)
  }
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true")
  vi.stubEnv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
})
afterEach(() => vi.unstubAllEnvs())

describe("AWS", () => {
  const aws = cloudCredential("aws", "eu-west-1")
  const keys = { AWS_ACCESS_KEY_ID: "AKIDEXAMPLE", AWS_SECRET_ACCESS_KEY: "made-up", AWS_SESSION_TOKEN: "session" }

  const signedBy = (env: Record<string, string>) =>
    Effect.gen(function* () {
      const { sign } = yield* grant(aws, env)
      const request = { method: "POST", url: "https://bedrock.example/", headers: {} } as const
      return sign && (yield* sign(request)).headers.authorization?.match(/Credential=(\w+)/)?.[1]
    })

  it("signs a request exactly as AWS's own client does", async () => {
    const { run, server } = await makeWorld()
    server.before = () => [200, {}]
    const client = new BedrockRuntimeClient({
      region: "eu-west-1",
      endpoint: server.origin,
      credentials: { accessKeyId: "AKIDEXAMPLE", secretAccessKey: "made-up", sessionToken: "session" },
      requestHandler: {
        handle: async (request: { path: string; headers: Record<string, string>; body: string | Uint8Array }) => {
          throw Object.assign(new Error("caught"), { request })
        }
      },
      maxAttempts: 1
    })
    const messages = [{ role: "user" as const, content: [{ text: "Grüße" }] }]
    const command = new ConverseCommand({ modelId: "arn:aws:bedrock:eu-west-1:1:profile/claude-v1:0", messages })
    const { request } = await client.send(command).catch((error) => error)
    const { authorization, "x-amz-date": date, "x-amz-security-token": _, ...headers } = request.headers
    const now = Date.parse(date.replace(/(....)(..)(..T..)(..)/, "$1-$2-$3:$4:"))
    const body = await new Response(request.body).text()

    const signed = await run(
      Effect.gen(function* () {
        yield* TestClock.setTime(now)
        const { sign, secrets } = yield* grant(aws, keys)
        expect(secrets?.map(Redacted.value)).toEqual(["made-up", "session"])
        return sign && (yield* sign({ method: "POST", url: `${server.origin}${request.path}`, headers, body }))
      }).pipe(Effect.provide(TestClock.layer()))
    )
    expect(signed?.headers).toMatchObject({ authorization, "x-amz-security-token": "session" })
  })

  it("takes up changed keys, and a profile, from the given variables", async () => {
    const { run, home } = await makeWorld()
    const files = { AWS_SHARED_CREDENTIALS_FILE: join(home, "credentials"), AWS_CONFIG_FILE: join(home, "config") }
    writeFileSync(files.AWS_SHARED_CREDENTIALS_FILE, "[work]\naws_access_key_id=PROFILE\naws_secret_access_key=s\n")
    const envs = [keys, { ...keys, AWS_ACCESS_KEY_ID: "CHANGED" }, { ...keys, ...files, AWS_PROFILE: "work" }]
    expect(await run(Effect.forEach(envs, signedBy))).toEqual(["AKIDEXAMPLE", "CHANGED", "PROFILE"])
    expect(await run(Effect.flip(grant(aws, files)))).toMatchObject({ kind: "auth" })
  })
})

describe("Entra ID", () => {
  it("gets one token for the scope from the Azure CLI, and another after a 401", async () => {
    const { run, home } = await makeWorld()
    const script = `#!/bin/sh\nprintf '{"accessToken":"%s-%s","expires_on":4102444800}' "$6" $$\n`
    writeFileSync(join(home, "az"), script, { mode: 0o755 })
    vi.stubEnv("PATH", home)
    vi.stubEnv("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential")
    const entra = cloudCredential("entra")
    const [first, second, renewed] = await run(
      Effect.gen(function* () {
        const granted = yield* grant(entra)
        return [granted, yield* grant(entra), yield* renew(entra, granted)].map(tokenOf)
      })
    )
    expect(first).toMatch(/^https:\/\/ai\.azure\.com-/)
    expect([second === first, renewed === first]).toEqual([true, false])
  })

  it("is an auth failure when nothing is set up", async () => {
    const { run } = await makeWorld()
    const failure = await run(Effect.flip(grant(cloudCredential("entra"))))
    expect(failure).toMatchObject({ kind: "auth", message: expect.stringContaining("Entra ID") })
  })
})

// Every test names a key file: with none, the library asks a metadata address for the project.
describe("Google", () => {
  const google = cloudCredential("google")

  const withKeyFile = async () => {
    const world = await makeWorld()
    const [file, subject] = [join(world.home, "key.json"), join(world.home, "subject")]
    writeFileSync(subject, "an-identity")
    const key = {
      type: "external_account",
      audience: "an-audience",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${world.server.origin}/sts`,
      credential_source: { file: subject }
    }
    writeFileSync(file, JSON.stringify(key))
    return { ...world, env: { GOOGLE_APPLICATION_CREDENTIALS: file } }
  }

  it("gets one token with the key file that the given variables name", async () => {
    const { run, server, env } = await withKeyFile()
    server.before = () => [200, { access_token: "ya29", expires_in: 3600 }, { "content-type": "application/json" }]
    expect(await run(Effect.all([token(google, env), token(google, env)]))).toEqual(["ya29", "ya29"])
    expect(server.seen).toMatchObject([{ fields: { scope: "https://www.googleapis.com/auth/cloud-platform" } }])
  })

  it.each([
    [400, "auth"],
    [503, "transient"]
  ])("takes a %i from the token service as %s", async (status, kind) => {
    const { run, server, env } = await withKeyFile()
    server.before = () => [status, { error: "refused" }, { "content-type": "application/json" }]
    expect(await run(Effect.flip(token(google, env)))).toMatchObject({ kind })
  })

  it("does not quote a key that was given in place of its path", async () => {
    const { run } = await makeWorld()
    const failure = await run(Effect.flip(token(google, { VERTEX_CREDENTIALS_PATH: '{"private_key":"marker"}' })))
    expect(failure.message).toContain("the path of a key file")
    expect(failure.message).not.toContain("marker")
  })
})
