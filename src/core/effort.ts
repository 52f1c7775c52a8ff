/** Reasoning levels, weakest first. */
export const efforts = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"] as const

export type Effort = (typeof efforts)[number]
