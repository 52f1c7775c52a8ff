import { all, type Rule } from "./rule.ts"

export const geminiRules: Rule = all()
