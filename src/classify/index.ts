export type { Failure, Kind, TransientCause } from "../core/failure.ts"
export { classify } from "./classify.ts"
export type { Reply } from "./evidence.ts"
export { classifyError, type ClassifyErrorOptions } from "./sdk-error.ts"
