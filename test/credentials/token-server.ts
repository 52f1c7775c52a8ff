import { createHash } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingHttpHeaders } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"

export interface Seen {
  /** The vendor's host and the path. */
  readonly to: string
  readonly headers: IncomingHttpHeaders
  readonly fields: Readonly<Record<string, string | undefined>>
}

export type Answer = readonly [status: number, body: unknown, headers?: Record<string, string>]

const jwt = (claims: object) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.sig`
const s256 = (verifier = "") => createHash("sha256").update(verifier).digest("base64url")
const invalidGrant: Answer = [400, { error: "invalid_grant" }]
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"

/** Every vendor's token service on one loopback port. A code or a refresh token works once, and reuse revokes all. */
export class TokenServer {
  origin = ""
  readonly seen: Array<Seen> = []
  /** The access tokens that it has issued. */
  readonly issued: Array<string> = []
  /** The refresh tokens that would work now. */
  readonly live = new Set(["refresh-0"])
  refreshes = 0
  /** Merged into each token reply. */
  extra: object = {}
  /** The PKCE challenge that the user's browser brought. */
  challenge: string | null | undefined
  /** Runs first, and may answer instead. */
  before: (request: Seen) => Answer | void | Promise<Answer | void> = () => {}
  /** Runs once the reply is decided and before it is sent. */
  after: () => unknown = () => {}
  #polls = 0
  #codeUsed = false

  readonly #server = createServer(async (request, response) => {
    const body = await text(request)
    const isJson = request.headers["content-type"] === "application/json"
    const fields = isJson ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body))
    const seen = { to: request.url?.slice(1) ?? "", headers: request.headers, fields }
    this.seen.push(seen)
    const [status, reply, headers] = (await this.before(seen)) ?? this.#answer(seen)
    await this.after()
    response.writeHead(status, headers).end(typeof reply === "string" ? reply : JSON.stringify(reply))
  })

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening")
    this.origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`
    return this
  }

  stop() {
    this.#server.close().closeAllConnections()
  }

  #issue(to: string): Answer {
    const n = this.issued.length + 1
    const account = { chatgpt_account_id: "workspace-1", chatgpt_data_residency: "eu" }
    const exp = Math.floor(Date.now() / 1000) + 3600
    const openai = to.startsWith("auth.openai.com")
    const access_token = openai ? jwt({ n, exp, sub: "ada", "https://api.openai.com/auth": account }) : `access-${n}`
    const expiry = to.includes("minimax") ? { status: "success", expired_in: exp * 1000 } : { expires_in: 3600 }
    this.issued.push(access_token)
    this.live.add(`refresh-${n}`)
    return [200, { access_token, refresh_token: `refresh-${n}`, ...(openai ? {} : expiry), ...this.extra }]
  }

  #refresh({ to, headers, fields }: Seen): Answer {
    this.refreshes++
    const token = to.startsWith("portal.nous") ? headers["x-nous-refresh-token"] : fields.refresh_token
    if (fields.client_id && this.live.delete(String(token))) return this.#issue(to)
    this.live.clear()
    return [400, { error: "invalid_grant", error_description: `${token} was already used` }]
  }

  #spendCode(valid: boolean, answer: () => Answer, refusal = invalidGrant): Answer {
    if (!valid || this.#codeUsed) return refusal
    this.#codeUsed = true
    return answer()
  }

  #answer(request: Seen): Answer {
    const { to, headers, fields } = request
    const page = { user_code: "ABCD-1234", verification_uri: "https://vendor.example/device", interval: 1 }
    const verified = s256(fields.code_verifier) === this.challenge
    const isDevice = fields.grant_type === DEVICE_GRANT && fields.device_code === "device"
    switch (to) {
      case "portal.nousresearch.com/api/oauth/device/code":
      case "auth.x.ai/oauth2/device/code":
      case "github.com/login/device/code":
        this.#codeUsed = false
        return [200, { ...page, device_code: "device", expires_in: 600 }]
      case "portal.nousresearch.com/api/oauth/token":
      case "auth.x.ai/oauth2/token":
        if (fields.grant_type === "refresh_token") return this.#refresh(request)
        if (this.#polls++ === 0) return [400, { error: "authorization_pending" }]
        return this.#spendCode(isDevice, () => this.#issue(to))
      case "auth.x.ai/.well-known/openid-configuration":
        return [200, { token_endpoint: "https://auth.x.ai/oauth2/token" }]
      case "github.com/login/oauth/access_token":
        if (this.#polls++ === 0) return [200, { error: "authorization_pending" }]
        return this.#spendCode(isDevice, () => [200, { access_token: "ghu_github" }])
      case "api.github.com/copilot_internal/v2/token": {
        if (headers.authorization !== "token ghu_github") return [404, { message: "Not Found" }]
        const token = `tid=${this.issued.length + 1};proxy-ep=proxy.individual.githubcopilot.com;st=dotcom`
        this.issued.push(token)
        return [200, { token, expires_at: Math.floor(Date.now() / 1000) + 1800, ...this.extra }]
      }
      case "auth.openai.com/api/accounts/deviceauth/usercode":
        this.#codeUsed = false
        return [200, { user_code: page.user_code, device_auth_id: "device", interval: "1" }]
      case "auth.openai.com/api/accounts/deviceauth/token":
        if (this.#polls++ === 0 || fields.device_auth_id !== "device") return [403, {}]
        this.challenge = s256("made-by-the-server")
        return [200, { authorization_code: "the-code", code_verifier: "made-by-the-server" }]
      case "auth.openai.com/oauth/token":
        if (fields.grant_type === "refresh_token") return this.#refresh(request)
        return this.#spendCode(verified && fields.code === "the-code", () => this.#issue(to))
      case "api.minimax.io/oauth/code":
      case "api.minimaxi.com/oauth/code":
        this.challenge = fields.code_challenge
        return [200, { ...page, state: fields.state, interval: 1000, expired_in: 600 }]
      case "api.minimax.io/oauth/token":
      case "api.minimaxi.com/oauth/token":
        if (fields.grant_type === "refresh_token") return this.#refresh(request)
        if (this.#polls++ === 0) return [200, { status: "pending" }]
        return this.#spendCode(verified && fields.user_code === page.user_code, () => this.#issue(to))
      case "openrouter.ai/api/v1/auth/keys":
        return this.#spendCode(verified && fields.code === "the-code", () => [200, { key: "sk-or-new" }], [403, {}])
      case "platform.claude.com/v1/oauth/token":
      case "chat.qwen.ai/api/v1/oauth2/token":
        return this.#refresh(request)
      case "oauth2.googleapis.com/token":
        return fields.client_secret === "the-secret" ? this.#refresh(request) : [401, { error: "invalid_client" }]
      default:
        return [404, "No such service"]
    }
  }
}
