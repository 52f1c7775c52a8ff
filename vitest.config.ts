import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

// Vitest's reporter needs this to print a failure, and Node 20 lacks it.
Reflect.set(Map, "groupBy", Reflect.get(Map, "groupBy") ?? groupBy)

function groupBy<A, Key>(items: Iterable<A>, keyOf: (item: A) => Key): Map<Key, Array<A>> {
  const groups = new Map<Key, Array<A>>()
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item])
  return groups
}

const source = fileURLToPath(new URL("src", import.meta.url))

export default defineConfig({
  resolve: {
    alias: [
      { find: /^locum$/, replacement: `${source}/index.ts` },
      { find: /^locum\/(\w+)$/, replacement: `${source}/$1/index.ts` }
    ]
  },
  test: {
    testTimeout: 30_000,
    setupFiles: ["test/support/loopback-only.ts"],
    // Tests reach loopback only, so the cloud SDKs must not look for an instance's metadata service.
    env: {
      AWS_EC2_METADATA_DISABLED: "true",
      METADATA_SERVER_DETECTION: "none",
      AZURE_TOKEN_CREDENTIALS: "EnvironmentCredential"
    },
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{test,examples}/**/*.test.ts"], exclude: ["test/servers/**"] }
      },
      {
        extends: true,
        test: { name: "servers", include: ["test/servers/**/*.test.ts"], testTimeout: 120_000, fileParallelism: false }
      }
    ]
  }
})
