import { type Entry, isMessage } from "./body.ts"
import { bucketWait, statedWait } from "./reset.ts"

export interface Reply {
  /** A profile's name or alias. Few rules need it, and an unknown one does no harm. */
  readonly provider?: string | undefined
  readonly status: number
  /** Names may be in any letter case. */
  readonly headers?: Readonly<Record<string, string | ReadonlyArray<string> | undefined>> | undefined
  readonly body: string
  /** When the reply arrived, in epoch milliseconds. */
  readonly now: number
}

/** What the rules may look at. All of its text is in lower case. */
export interface Evidence {
  readonly provider: string
  /** The HTTP status, or, inside a success, the status that the body gives. */
  readonly status: number
  /** Headers, and the body's fields at any depth: relays copy the one into the other. */
  readonly fields: ReadonlyMap<string, string>
  readonly codes: ReadonlyArray<string>
  /** Codes and messages, one a line, with `_` and `-` as spaces. */
  readonly text: string
  /** `text` without links, advertising, disclaimers, and what it quotes from the request. */
  readonly words: string
  readonly wait: number | undefined
}

const textLimit = 4000

const codeName =
  /^(?:(?:error|http|status)_?)?(?:code|type)$|^(?:status|reason|__type|quotaid|quota_limit|finish_reason|blockreason)$/
const quotation = /(?<![a-z\d])(?:'[^'\n]{0,400}'|"[^"\n]{0,400}"|`[^`\n]{0,400}`)(?![a-z\d])/g
const aside =
  /https?:\/\/\S*|(?:to unlock|upgrade (?:to|for)|input value=|\(not )[^.)\n]*|the model returned the following errors/g

export const evidenceOf = (reply: Reply, entries: ReadonlyArray<Entry>): Evidence => {
  const fields = new Map(entries.toReversed().map(({ name, value }) => [name, value.toLowerCase()]))
  for (const [name, value] of Object.entries(reply.headers ?? {})) {
    if (value !== undefined) fields.set(name.toLowerCase(), String(value).trim().slice(0, 200).toLowerCase())
  }

  const codes = [
    ...new Set(entries.filter(({ name }) => codeName.test(name)).map(({ value }) => value.slice(0, 100).toLowerCase())),
    fields.get("x-amzn-errortype") ?? ""
  ].slice(-20)
  const messages = new Set(entries.filter(isMessage).map(({ value }) => value))
  const said = [...codes, ...messages].join("\n").slice(0, textLimit).toLowerCase().replaceAll("’", "'")
  const text = said.replace(/[_-]/g, " ")
  const status = reply.status >= 300 ? reply.status : Number(codes.find((code) => /^[45]\d\d$/.test(code)) ?? 200)

  // A throttle does not quote the request, and Google's quotes the name of its limit.
  const limited = status === 429 || status === 402
  return {
    provider: reply.provider?.toLowerCase() ?? "",
    status,
    fields,
    codes,
    text,
    words: (limited || text.includes("quota metric") ? text : text.replace(quotation, "…")).replace(aside, ""),
    wait:
      statedWait(fields, fields.get("page") ?? said, reply.now) ?? (limited ? bucketWait(fields, reply.now) : undefined)
  }
}
