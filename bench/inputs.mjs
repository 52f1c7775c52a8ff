// What is sent and what is answered. The upstream and the callers work each out alike, so every answer can be checked.

const english = [
  'The deploy failed again with "connection reset by peer", just after the migration step.\n',
  "I've read the log twice, and I can't see why the second worker never picks up the job. ",
  "Could you check whether the retry limit applies to each host, or to the whole pool?\n\n",
  '```js\nconst rows = await db.query("select * from jobs where state = $1", ["queued"])\nif (!rows.length) {\n\treturn\n}\n```\n',
  "There are three things to try:\n1. Raise the timeout to 30 s.\n2. Drain the queue first.\n3. Roll back.\n",
  "On Windows the file is at C:\\Users\\ada\\project\\settings.json, which the installer doesn't create. ",
  "That explains the gap in the chart, though it leaves open why only Tuesday's traffic was affected. ",
  "In short, the cache was warm in staging and cold in production, so the two runs were never comparable.\n"
]

const international = [
  "It’s “fixed” — or so the ticket says… we’ll know by Friday ✅\n",
  "Le déploiement a échoué à nouveau, juste après l’étape de migration. ",
  "Könntest du prüfen, ob die Größe der Warteschlange für jeden Host gilt?\n",
  "Второй процесс так и не взял задачу, хотя очередь не пуста. ",
  "ログを二回読みましたが、「接続がリセットされました」の原因が分かりません。\n",
  "缓存在测试环境中是热的，而在生产环境中是冷的。🚀\n\n"
]

const scripts = { ascii: english, mixed: [...english, ...international] }

/** About `bytes` of UTF-8. One seed always gives one text. */
export const prose = (bytes, script = "mixed", seed = 1) => {
  const sentences = scripts[script]
  const picked = []
  for (let size = 0, state = seed; size < bytes;) {
    state = (state * 48_271) % 2_147_483_647
    picked.push(sentences[state % sentences.length])
    size += Buffer.byteLength(picked.at(-1))
  }
  return picked.join("")
}

export const question = [{ role: "user", content: 'Why did the "deploy" step fail?\nAnswer in a sentence or two.' }]

/** Turns of about 2 KB, the first and last of them the user's. */
export const conversation = (kilobytes, script) =>
  Array.from({ length: kilobytes / 2 + 1 }, (_, turn) => ({
    role: turn % 2 === 0 ? "user" : "assistant",
    content: prose(1_950, script, turn + 1)
  }))

export const answerOf = (role) =>
  `The ${role} says: the "deploy" step lost its connection.\nRetry it once the migration is done — that’s all.`

/** Cuts text into pieces the size of tokens. */
export const tokensOf = (text) => text.match(/[^]{1,4}/gu)

export const longAnswer = (chunks) => tokensOf(prose(chunks * 8)).slice(0, chunks)

export const ticket = {
  title: 'The "deploy" step fails',
  priority: 2,
  open: true,
  labels: ["ci", "migration", "flaky"],
  comments: [1, 2, 3].map((seed) => ({ author: `user-${seed}`, text: prose(150, "mixed", seed) }))
}

export const fileToWrite = (kilobytes) => ({ path: "notes/incident.md", content: prose(kilobytes * 1_000) })
