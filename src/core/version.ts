import manifest from "../../package.json" with { type: "json" }

export const version: string = manifest.version

/** Locum names itself to every service. */
export const userAgent: string = `locum/${version}`
