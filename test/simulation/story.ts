import { chainOf } from "./rules.ts"
import type { History } from "./simulate.ts"

/** A history in words, for whoever has to work out why it went wrong. */
export const storyOf = ({ scenario, sent, heard }: History): string => {
  const { strategy, maxAttempts, minSwitchSeconds, maxWaitSeconds, midStream } = scenario
  const calls = heard.flatMap(({ call, outcome, endedAt }) => [
    `Call ${call.id}, ${call.at}-${endedAt} ms, ${call.role}${call.stream ? ", streamed" : ""}, ${outcome}: ` +
      chainOf(scenario, call)
        .map(({ site, model }) => `${site.host}/${model} (${scenario.pools.get(site)?.length} keys)`)
        .join(", "),
    ...sent
      .filter((one) => one.call === call)
      .map(({ at, closedAt, host, model, keys, fault }) =>
        [`  ${at}-${closedAt}`, `${host}/${model}`, ...keys, ...Object.values(fault ?? { type: "ok" })].join(" ")
      )
  ])
  return [JSON.stringify({ strategy, maxAttempts, minSwitchSeconds, maxWaitSeconds, midStream }), ...calls].join("\n")
}
