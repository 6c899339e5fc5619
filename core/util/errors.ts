/** An error that the user can fix. Its message names the cause and the fix, and never quotes a hidden value. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

/** What is safe to print of any error. A library's message may quote the data that it choked on. */
export function safeMessage(error: unknown): string {
  if (error instanceof UserError) return error.message;
  return `unexpected ${error instanceof Error ? error.name : 'failure'}`;
}
