import * as z from 'zod/mini';
import { accountId, regionName } from '../../core/settings/settings';
import { validate } from '../../core/util/validate';

const scope = { account: z.optional(accountId), region: z.optional(regionName) };
const count = z.optional(z.int().check(z.minimum(1), z.maximum(1000)));

const PAYLOADS = {
  scan: z.strictObject({ action: z.literal('scan'), ...scope, depth: count }),
  diff: z.strictObject({ action: z.literal('diff'), ...scope, before: z.string(), after: z.string() }),
  history: z.strictObject({ action: z.literal('history'), ...scope, family: z.string(), limit: count }),
  run: z.strictObject({ action: z.literal('run'), ...scope }),
  status: z.strictObject({ action: z.literal('status'), ...scope }),
  'test-alert': z.strictObject({ action: z.literal('test-alert'), ...scope }),
};

type Action = keyof typeof PAYLOADS;
export type Payload = z.infer<(typeof PAYLOADS)[Action]>;

const envelope = z.looseObject({ action: z.optional(z.enum(Object.keys(PAYLOADS) as Action[])) });

export function parsePayload(event: unknown): Payload {
  const { action: name = 'scan', ...rest } = validate(envelope, event ?? {}, 'Bad payload');
  return validate<Payload>(PAYLOADS[name], { action: name, ...rest }, `Bad payload for "${name}"`);
}
