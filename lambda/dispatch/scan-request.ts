import * as z from 'zod/mini';
import { tryParse } from '../../core/util/json';
import { accountId, regionName } from '../../core/settings/settings';
import { validate } from '../../core/util/validate';

const schema = z.object({
  schemaVersion: z.literal(1),
  account: accountId,
  region: regionName,
  requestedAt: z.number(),
});

/** A message on the scan queue. */
export type ScanRequest = z.infer<typeof schema>;

export const parseScanRequest = (body: string): ScanRequest =>
  validate(schema, tryParse(body) ?? body, 'Malformed scan request');
