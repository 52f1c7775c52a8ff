/** A vendor's limit on the use of one of its logins by other programs. */
interface Restriction {
  readonly notice: string
  readonly supported: string
}

const restrictions = new Map<string, Restriction>([
  [
    "anthropic",
    {
      notice: "Anthropic reserves Claude Code's login for its own apps, and may refuse other use or bill it as extra.",
      supported: "The supported route is an API key in ANTHROPIC_API_KEY."
    }
  ],
  [
    "google-gemini-cli",
    {
      notice: "Google forbids other programs to use the Gemini CLI's login, and has banned accounts for it.",
      supported: "The supported route is an API key with the provider gemini, or vertex."
    }
  ],
  [
    "qwen-oauth",
    {
      notice: "Qwen has closed the free tier behind the Qwen CLI's login, and may refuse its requests.",
      supported: "The supported route is an API key with the provider alibaba."
    }
  ],
  [
    "copilot",
    {
      notice:
        "GitHub is reported to limit this login to its own editor plugins, and to suspend accounts for other use.",
      supported: "The supported route is the provider copilot-acp."
    }
  ]
])

/** What the user must be told before adding this provider's login. */
export const restrictionNotice = (provider: string): string | undefined => {
  const found = restrictions.get(provider)
  return found && `${found.notice} ${found.supported}`
}

export const supportedRoute = (provider: string): string | undefined => restrictions.get(provider)?.supported
