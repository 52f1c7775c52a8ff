import type { Flow } from "../logins/flow.ts"
import type { Vendor } from "../logins/vendor.ts"
import { claudeCode, geminiCli, qwenCli } from "./borrowed.ts"
import * as codex from "./codex.ts"
import * as copilot from "./copilot.ts"
import * as minimax from "./minimax.ts"
import * as nous from "./nous.ts"
import * as openrouter from "./openrouter.ts"
import * as xai from "./xai.ts"

/** By provider: how its login is refreshed, and how it is made. A borrowed one has no flow, and a key no refresh. */
export const logins: ReadonlyMap<string, { readonly vendor?: Vendor; readonly flow?: Flow }> = new Map(
  Object.entries({
    anthropic: { vendor: claudeCode },
    copilot,
    "google-gemini-cli": { vendor: geminiCli },
    "minimax-oauth": minimax,
    nous,
    "openai-codex": codex,
    openrouter,
    "qwen-oauth": { vendor: qwenCli },
    "xai-oauth": xai
  })
)
