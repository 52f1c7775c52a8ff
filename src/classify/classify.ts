import type { Failure, Kind } from "../core/failure.ts"
import { entriesOf } from "./body.ts"
import { all, any, field, not } from "./conditions.ts"
import { type Evidence, evidenceOf, type Reply } from "./evidence.ts"
import { messageOf } from "./message.ts"
import { buyCredits, noMoney, perModel, relayed } from "./phrases.ts"
import { otherwise, rules } from "./rules.ts"

/** Waiting mends no other kind, whatever a router appends to it. */
const passing: ReadonlyArray<Kind> = ["capacity", "rate_limit", "transient"]

const fromUpstream = any(relayed, field(/^provider_name$/))
const modelQuota = all(perModel, not(any(noMoney, buyCredits)))

const scopeOf = (kind: Kind, evidence: Evidence): Failure["scope"] => {
  if ((kind === "auth" || passing.includes(kind)) && fromUpstream(evidence)) return "upstream"
  return kind === "capacity" && modelQuota(evidence) ? "model" : undefined
}

/** Says why a reply failed, and how long it asks us to wait. Pure, and never throws. */
export const classify = (reply: Reply): Failure => {
  const entries = entriesOf(reply.body)
  const evidence = evidenceOf(reply, entries)
  const rule = rules.find(({ when }) => when(evidence)) ?? otherwise
  return {
    kind: rule.kind,
    message: rule.message ?? messageOf(entries, reply.status),
    status: reply.status,
    resetSeconds: passing.includes(rule.kind) ? evidence.wait : undefined,
    cause: rule.cause,
    scope: rule.scope ?? scopeOf(rule.kind, evidence),
    reasoningRejected: rule.reasoningRejected
  }
}
