import { onDemand } from '../on-demand/actions';
import { parsePayload } from '../on-demand/shared/payload';
import { withSafeErrors } from '../runtime/telemetry';

export const handler = withSafeErrors((event: unknown, context) => onDemand(parsePayload(event), context));
