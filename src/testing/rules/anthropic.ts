import { all, type Rule } from "./rule.ts"

export const anthropicRules: Rule = all()
