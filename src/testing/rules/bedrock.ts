import { all, type Rule } from "./rule.ts"

export const bedrockRules: Rule = all()
