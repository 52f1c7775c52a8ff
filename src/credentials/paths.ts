import { join } from "node:path"

export const storeFile = (home: string): string => join(home, "locum-credentials.json")

export const hermesFile = (home: string): string => join(home, "auth.json")
