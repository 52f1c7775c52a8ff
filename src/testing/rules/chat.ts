import { all, type Rule } from "./rule.ts"

export const chatRules: Rule = all()
