import { onDemand } from '../on-demand/actions';
import { parsePayload } from '../on-demand/payload';
import { withSafeErrors } from '../runtime/safe-errors';

export const handler = withSafeErrors((event: unknown, context) => onDemand(parsePayload(event), context));
