import { all, type Rule } from "./rule.ts"

export const responsesRules: Rule = all()
